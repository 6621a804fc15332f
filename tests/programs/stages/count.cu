#include <cooperative_groups.h>

static __device__ int result, arrived;

static __global__ void stage() {
  if (threadIdx.x == 0) atomicAdd(&arrived, 1);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0 && blockIdx.x == 0) result = gridDim.x - arrived;
}

/// Fills the device, and returns how many workgroups the first did not see.
int countCooperatively(int extraGroups) {
  int grid, block, missing = -1;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, stage);
  if (cudaLaunchCooperativeKernel((void *)stage, grid + extraGroups, block, nullptr) == cudaSuccess)
    cudaMemcpyFromSymbol(&missing, result, sizeof missing);
  return missing;
}
