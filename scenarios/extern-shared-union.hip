// All extern __shared__ arrays start at one address, so writing `weights` overwrites `keys`.
// The launch gives one block of dynamic LDS, placed after the static variables, and every such array names its start.
// `gpudbg inspect extern-shared-union.hip` shows the overlap.
// Twin: extern-shared-carved.hip
// gpudbg: --block 64 --dynamic-lds 512 --arg out=f32[64]
// gpudbg: --expect lds-alias
#include <hip/hip_runtime.h>

__global__ void weigh(float *out) {
  extern __shared__ int keys[];
  extern __shared__ float weights[];
  keys[threadIdx.x] = threadIdx.x;
  weights[threadIdx.x] = 1.0f;
  __syncthreads();
  out[threadIdx.x] = keys[threadIdx.x] * weights[threadIdx.x];
}
