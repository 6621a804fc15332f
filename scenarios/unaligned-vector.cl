// A float pointer is cast to float4 at an offset that is no multiple of 16 bytes.
// The cast promises the alignment of a float4, and the compiler picks its instructions by that promise.
// Twin: unaligned-vector-fixed.cl
// gpudbg: --block 4 --arg in=f32[20]:1 --arg out=f32[4]
// gpudbg: --expect misaligned-access
kernel void window(global const float *in, global float *out) {
  size_t t = get_global_id(0);
  float4 v = *(global const float4 *)(in + 4 * t + 1);
  out[t] = v.x + v.y + v.z + v.w;
}
