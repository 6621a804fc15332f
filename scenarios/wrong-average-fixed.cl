// Dividing by a float keeps the half.
// Twin: wrong-average.cl
// gpudbg: --block 4 --arg in=i32[5]:iota --arg out=f32[4] --check out=f32[4]:0.5,1.5,2.5,3.5
kernel void midpoints(global const int *in, global float *out) {
  size_t i = get_global_id(0);
  out[i] = (in[i] + in[i + 1]) / 2.0f;
}
