// The remainder of a negative key is negative, which an assert catches.
// A GPU would abort the launch. Here only the work-items that fail stop, so the others can still be checked.
// Twin: failed-assert-fixed.cu
// gpudbg: --block 4 --arg keys=i32[4]:4,-3,6,7 --arg counts=i32[4]
// gpudbg: --expect assertion
#include <cassert>

__global__ void tally(const int *keys, int *counts) {
  int bucket = keys[threadIdx.x] % 4;
  assert(bucket >= 0);
  atomicAdd(&counts[bucket], 1);
}
