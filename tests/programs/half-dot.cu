// A dot product in fp16 pairs and in bf16, with values that both hold exactly.
#include "check.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void dot(const half2 *a, const half2 *b, half *total, __nv_bfloat16 *wide) {
  half2 sum = __hfma2(a[threadIdx.x], b[threadIdx.x], __float2half2_rn(0));
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (threadIdx.x % 32 != 0) return;
  atomicAdd(total, __low2half(sum) + __high2half(sum));
  atomicAdd(wide, __float2bfloat16(__low2float(sum)));
}

int main() {
  half2 *a, *b;
  half *total;
  __nv_bfloat16 *wide;
  CHECK(cudaMallocManaged(&a, 64 * sizeof *a));
  CHECK(cudaMallocManaged(&b, 64 * sizeof *b));
  CHECK(cudaMallocManaged(&total, sizeof *total));
  CHECK(cudaMallocManaged(&wide, sizeof *wide));
  *total = 0, *wide = 0.0f;
  for (int i = 0; i < 64; i++) a[i] = __floats2half2_rn(i % 4, 0.5f), b[i] = make_half2(2, i % 2);
  dot<<<1, 64>>>(a, b, total, wide);
  CHECK(cudaDeviceSynchronize());
  EXPECT(__half2float(*total) == 208 && __bfloat162float(*wide) == 192);
  puts("PASSED");
}
