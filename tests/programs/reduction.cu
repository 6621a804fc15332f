// A sum in one launch: tiles reduce, workgroups publish, and the last one to finish adds up.
#include "check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_runtime.h>
namespace cg = cooperative_groups;

__device__ unsigned finished = 0;

__device__ double sumOver(cg::thread_block block, double value) {
  extern __shared__ double partial[];
  cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);
  value = cg::reduce(tile, value, cg::plus<double>());
  if (tile.thread_rank() == 0) partial[tile.meta_group_rank()] = value;
  cg::sync(block);
  double sum = 0;
  for (unsigned i = 0; i < tile.meta_group_size(); i++) sum += partial[i];
  block.sync();
  return sum;
}

__global__ void reduce(const int *in, int n, double *sums) {
  __shared__ bool isLast;
  auto block = cg::this_thread_block();
  double value = 0;
  for (int i = cg::this_grid().thread_rank(); i < n; i += cg::this_grid().size()) value += __ldg(in + i);
  value = sumOver(block, value);
  if (block.thread_rank() == 0) {
    sums[blockIdx.x] = value;
    __threadfence();
    isLast = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  block.sync();
  if (!isLast) return;
  value = sumOver(block, threadIdx.x < gridDim.x ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) sums[0] = value;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 5000, *in;
  double *sums;
  CHECK(cudaMallocManaged(&in, n * sizeof *in));
  CHECK(cudaMallocManaged(&sums, 6 * sizeof *sums));
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < n; i++) in[i] = round * i;
    void *arguments[] = {&in, &n, &sums};
    CHECK(cudaLaunchKernel((void *)reduce, 6, 128, arguments, 4 * sizeof(double)));
    CHECK(cudaDeviceSynchronize());
    EXPECT(sums[0] == round * (n - 1.0) * n / 2);
  }
  puts("PASSED");
}
