#include <cuda_fp16.h>

#include <iostream>

static __device__ float result;

static __global__ void stage(half2 pair) { result += 2 * float(pair.x + pair.y); }

// nvcc lets a function end without its result.
static int launch(float2 pair) { stage<<<1, 1>>>(__float22half2_rn(pair)); }

float scaleAndSum(float2 pair) {
  float sum;
  launch(pair);
  cudaDeviceReset();
  launch(pair);
  cudaMemcpyFromSymbol(&sum, result, sizeof sum);
  return sum;
}
