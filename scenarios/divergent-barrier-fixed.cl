// Guarding only the accesses keeps every work-item on the way to the barrier.
// Twin: divergent-barrier.cl
// gpudbg: --block 128 --arg data=i32[100]:iota --arg n=100
kernel void reverse(global int *data, int n) {
  local int copy[128];
  int t = get_local_id(0);
  if (t < n) copy[t] = data[t];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < n) data[t] = copy[n - 1 - t];
}
