// A barrier inside a bounds check is reached by only some of the work-items.
// OpenCL requires all work-items of a workgroup to reach each barrier, also those that have no data.
// Twin: divergent-barrier-fixed.cl
// gpudbg: --block 128 --arg data=i32[100]:iota --arg n=100
// gpudbg: --expect barrier-divergence
kernel void reverse(global int *data, int n) {
  local int copy[128];
  int t = get_local_id(0);
  if (t < n) {
    copy[t] = data[t];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[t] = copy[n - 1 - t];
  }
}
