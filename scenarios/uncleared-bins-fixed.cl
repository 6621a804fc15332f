// The bins are cleared, and all wait for that, before counting starts.
// Twin: uncleared-bins.cl
// gpudbg: --block 64 --arg in=u32[64]:iota --arg out=u32[16]
// gpudbg: --check out=u32[16]:4
kernel void histogram(global const uint *in, global uint *out) {
  local uint bins[16];
  size_t t = get_local_id(0);
  if (t < 16) bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[in[t] % 16]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 16) out[t] = bins[t];
}
