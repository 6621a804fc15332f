// __syncthreads() is the barrier together with the fences that it needs.
// Twin: bare-barrier.hip
// gpudbg: --target gfx90a --block 128 --arg out=i32[128]
// gpudbg: --check out=i32[128]:42
#include <hip/hip_runtime.h>

__global__ void broadcast(int *out) {
  __shared__ int answer;
  if (threadIdx.x == 0) answer = 42;
  __syncthreads();
  out[threadIdx.x] = answer;
}
