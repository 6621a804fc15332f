// Arithmetic and nothing else.
#include <hip/hip_runtime.h>
#ifndef ELEMENT
#define ELEMENT float
#endif

// 1000 full-rate vector instructions in each wave, for its first `lanes` lanes.
__global__ void vector_ops(float *out, float step, int lanes) {
  if (threadIdx.x % 64 >= lanes) return;
  float x = threadIdx.x;
#pragma unroll
  for (int n = 0; n < 1000; n++) x += step;
  if (x < 0) *out = x;
}

// 1000 scalar instructions in each wave.
__global__ void scalar_ops(unsigned *out, unsigned a, unsigned b) {
  unsigned x = blockIdx.x;
#pragma unroll
  for (int n = 0; n < 500; n++) x = (x ^ a) + b;
  if (x == 0xffffffff) *out = x;
}

// 2048 multiply-adds in each work-item, each waiting for the one before.
__global__ void chains(ELEMENT *out, ELEMENT seed) {
  ELEMENT x = seed, y = threadIdx.x;
#pragma unroll 1
  for (int n = 0; n < 32; n++) {
#pragma unroll
    for (int k = 0; k < 32; k++) {
      x = y * x + y;
      y = x * y + x;
    }
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = y;
}
