// The first program of any tutorial, with device queries and event timing.
#include "check.h"
#include <hip/hip_runtime.h>
#include <vector>

template <typename T, int Stride> __global__ void saxpy(T a, const T *__restrict__ x, T *__restrict__ y, size_t n) {
  for (size_t i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x; i < n; i += Stride * gridDim.x * blockDim.x)
    y[i] = fmaf(a, x[i], y[i]);
}

int main() {
  hipDeviceProp_t properties;
  int wave, devices;
  CHECK(hipGetDeviceCount(&devices));
  CHECK(hipGetDeviceProperties(&properties, 0));
  CHECK(hipDeviceGetAttribute(&wave, hipDeviceAttributeWarpSize, 0));
  EXPECT(devices == 1 && wave == 64 && properties.warpSize == 64 && properties.multiProcessorCount > 0);
  EXPECT(hipSetDevice(1) == hipErrorInvalidDevice && hipGetLastError() != hipSuccess && hipGetLastError() == hipSuccess);

  const size_t n = 10000, bytes = n * sizeof(float);
  std::vector<float> x(n), y(n, 1);
  for (size_t i = 0; i < n; i++) x[i] = i;
  float *deviceX, *deviceY, milliseconds;
  CHECK(hipMalloc(&deviceX, bytes));
  CHECK(hipMalloc((void **)&deviceY, bytes));
  CHECK(hipMemcpy(deviceX, x.data(), bytes, hipMemcpyHostToDevice));
  CHECK(hipMemcpyHtoD(deviceY, y.data(), bytes));

  hipEvent_t start, stop;
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&stop));
  CHECK(hipEventRecord(start));
  for (int repeat = 0; repeat < 3; repeat++)
    hipLaunchKernelGGL(HIP_KERNEL_NAME(saxpy<float, 1>), dim3(8), dim3(256), 0, 0, 2.0f, deviceX, deviceY, n);
  CHECK(hipGetLastError());
  CHECK(hipEventRecord(stop));
  CHECK(hipEventSynchronize(stop));
  CHECK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds > 0.001 && milliseconds < 1);

  CHECK(hipMemcpy(y.data(), deviceY, bytes, hipMemcpyDeviceToHost));
  for (size_t i = 0; i < n; i++) EXPECT(y[i] == 6 * x[i] + 1);
  CHECK(hipFree(deviceX));
  CHECK(hipFree(deviceY));
  puts("PASSED");
}
