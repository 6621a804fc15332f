// Setting the flag with an atomic says that the sharing is meant.
// Twin: same-value-flag.cl
// gpudbg: --grid 2 --block 64 --arg in=i32[128]:3,-1,4 --arg anyNegative=i32[1]
// gpudbg: --check anyNegative=i32[1]:1
kernel void scan(global const int *in, global int *anyNegative) {
  if (in[get_global_id(0)] < 0) atomic_or(anyNegative, 1);
}
