// The last workgroup sums the results of the others, but the counter that tells it so orders nothing.
// atomicAdd is relaxed. Each result needs a fence before the counter is raised, and the reader needs one after it has
// seen the count.
// Twin: missing-fence-fixed.hip
// gpudbg: --grid 4 --block 64 --arg results=i32[4] --arg done=u32[1] --arg total=i32[1]
// gpudbg: --expect data-race
#include <hip/hip_runtime.h>

__global__ void gather(int *results, unsigned *done, int *total) {
  if (threadIdx.x != 0) return;
  results[blockIdx.x] = 10 * blockIdx.x;
  bool isLast = atomicAdd(done, 1) == gridDim.x - 1;
  if (!isLast) return;
  for (unsigned group = 0; group < gridDim.x; group++) *total += results[group];
}
