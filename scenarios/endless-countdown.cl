// An unsigned counter is never below zero, so the loop that counts it down never ends.
// The loop keeps changing its counter, so it is no deadlock: only the step limit stops it.
// Twin: endless-countdown-fixed.cl
// gpudbg: --block 1 --arg out=u32[1] --arg n=10 --max-steps 100000
// gpudbg: --expect step-limit
kernel void triangle(global uint *out, uint n) {
  for (uint i = n; i >= 0; i--) *out += i;
}
