// A helper casts its generic pointer to local memory, and is then called with a global one.
// A cast between address spaces does not move data: it keeps part of the address, which then means some place in LDS.
// Twin: wrong-space-cast-fixed.cl
// gpudbg: --block 1 --arg out=i32[1]
// gpudbg: --expect address-space
void set(int *cell, int value) { *(local int *)cell = value; }

kernel void twice(global int *out) {
  local int staged;
  set(&staged, 21);
  set(out, 2 * staged);
}
