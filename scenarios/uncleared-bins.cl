// A histogram counts into LDS that nobody cleared.
// LDS starts with whatever the last workgroup left there, which on an idle GPU is often zero. The atomics pass the
// undefined value along, and it is reported where it is stored as a result.
// Twin: uncleared-bins-fixed.cl
// gpudbg: --block 64 --arg in=u32[64]:iota --arg out=u32[16]
// gpudbg: --expect uninitialized-read
kernel void histogram(global const uint *in, global uint *out) {
  local uint bins[16];
  size_t t = get_local_id(0);
  atomic_inc(&bins[in[t] % 16]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 16) out[t] = bins[t];
}
