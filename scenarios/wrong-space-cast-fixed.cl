// A generic pointer works for every address space if it is left as it is.
// Twin: wrong-space-cast.cl
// gpudbg: --block 1 --arg out=i32[1]
// gpudbg: --check out=i32[1]:42
void set(int *cell, int value) { *cell = value; }

kernel void twice(global int *out) {
  local int staged;
  set(&staged, 21);
  set(out, 2 * staged);
}
