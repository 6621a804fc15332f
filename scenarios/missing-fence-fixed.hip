// A fence on each side of the counter carries the results to the last workgroup.
// Twin: missing-fence.hip
// gpudbg: --grid 4 --block 64 --arg results=i32[4] --arg done=u32[1] --arg total=i32[1]
// gpudbg: --check total=i32[1]:60
#include <hip/hip_runtime.h>

__global__ void gather(int *results, unsigned *done, int *total) {
  if (threadIdx.x != 0) return;
  results[blockIdx.x] = 10 * blockIdx.x;
  __threadfence();
  bool isLast = atomicAdd(done, 1) == gridDim.x - 1;
  if (!isLast) return;
  __threadfence();
  for (unsigned group = 0; group < gridDim.x; group++) *total += results[group];
}
