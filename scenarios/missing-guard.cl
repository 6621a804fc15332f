// The grid is rounded up to whole workgroups, and the extra work-items write past the buffer.
// On a GPU the writes land in padding or in a neighbour, and usually nothing faults.
// Twin: missing-guard-fixed.cl
// gpudbg: --grid 2 --block 64 --arg out=f32[100] --arg n=100
// gpudbg: --expect out-of-bounds
kernel void ramp(global float *out, int n) {
  int i = get_global_id(0);
  out[i] = i;
}
