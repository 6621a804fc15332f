// Many work-items set one flag to the same value, which races but cannot go wrong.
// gpudbg makes a note of it, and the run still passes.
// Twin: same-value-flag-fixed.cl
// gpudbg: --grid 2 --block 64 --arg in=i32[128]:3,-1,4 --arg anyNegative=i32[1]
// gpudbg: --expect benign-race
kernel void scan(global const int *in, global int *anyNegative) {
  if (in[get_global_id(0)] < 0) *anyNegative = 1;
}
