// vload4 needs only the alignment of one float.
// Twin: unaligned-vector.cl
// gpudbg: --block 4 --arg in=f32[20]:1 --arg out=f32[4]
// gpudbg: --check out=f32[4]:4
kernel void window(global const float *in, global float *out) {
  size_t t = get_global_id(0);
  float4 v = vload4(t, in + 1);
  out[t] = v.x + v.y + v.z + v.w;
}
