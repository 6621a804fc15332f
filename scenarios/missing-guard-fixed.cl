// Work-items beyond the data do nothing.
// Twin: missing-guard.cl
// gpudbg: --grid 2 --block 64 --arg out=f32[100] --arg n=100
// gpudbg: --check out=f32[100]:iota
kernel void ramp(global float *out, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = i;
}
