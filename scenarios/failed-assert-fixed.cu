// A mask gives a bucket that is never negative.
// Twin: failed-assert.cu
// gpudbg: --block 4 --arg keys=i32[4]:4,-3,6,7 --arg counts=i32[4]
// gpudbg: --check counts=i32[4]:1
#include <cassert>

__global__ void tally(const int *keys, int *counts) {
  int bucket = keys[threadIdx.x] & 3;
  assert(bucket >= 0);
  atomicAdd(&counts[bucket], 1);
}
