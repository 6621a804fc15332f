#include "check.h"
#include <hip/hip_runtime.h>
#include <vector>

static __device__ unsigned totals[256];

static __global__ void __launch_bounds__(256, 2) count(const uchar4 *data) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  uchar4 bytes = data[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned char byte : {bytes.x, bytes.y, bytes.z, bytes.w}) atomicAdd_block(&bins[byte], 1);
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], bins[threadIdx.x]);
}

std::vector<unsigned> histogramOnDevice(const std::vector<unsigned char> &data) {
  uchar4 *onDevice;
  std::vector<unsigned> result(256);
  CHECK(hipMalloc(&onDevice, data.size()));
  CHECK(hipMemcpy(onDevice, data.data(), data.size(), hipMemcpyDefault));
  count<<<data.size() / 1024, 256>>>(onDevice);
  CHECK(hipMemcpyFromSymbol(result.data(), HIP_SYMBOL(totals), sizeof totals));
  CHECK(hipFree(onDevice));
  return result;
}
