// The loop stops before the counter would wrap.
// Twin: endless-countdown.cl
// gpudbg: --block 1 --arg out=u32[1] --arg n=10 --max-steps 100000
// gpudbg: --check out=u32[1]:55
kernel void triangle(global uint *out, uint n) {
  for (uint i = n; i > 0; i--) *out += i;
}
