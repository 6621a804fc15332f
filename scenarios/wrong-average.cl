// An integer division drops the half of an average, which only the right answer can reveal.
// Nothing here is undefined. --check compares a buffer with what it should hold, and names the line and the work-item
// that wrote the first wrong element.
// Twin: wrong-average-fixed.cl
// gpudbg: --block 4 --arg in=i32[5]:iota --arg out=f32[4] --check out=f32[4]:0.5,1.5,2.5,3.5
// gpudbg: --expect wrong-result
kernel void midpoints(global const int *in, global float *out) {
  size_t i = get_global_id(0);
  out[i] = (in[i] + in[i + 1]) / 2;
}
