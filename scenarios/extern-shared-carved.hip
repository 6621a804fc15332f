// Two arrays in dynamic LDS: declare one extern __shared__ array, and start the second where the first ends.
// Put the type with the strictest alignment first.
// Twin: extern-shared-union.hip
// gpudbg: --block 64 --dynamic-lds 512 --arg out=f32[64] --check out=f32[64]:iota
#include <hip/hip_runtime.h>

__global__ void weigh(float *out) {
  extern __shared__ int keys[];
  float *weights = reinterpret_cast<float *>(keys + blockDim.x);
  keys[threadIdx.x] = threadIdx.x;
  weights[threadIdx.x] = 1.0f;
  __syncthreads();
  out[threadIdx.x] = keys[threadIdx.x] * weights[threadIdx.x];
}
