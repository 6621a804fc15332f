// Chunks through two streams from pinned memory, a callback, and a kernel that reads host memory in place.
#include "check.h"
#include <hip/hip_runtime.h>

template <class Function> __global__ void apply(int *data, Function function) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = function(data[i]);
}

int main() {
  const int chunk = 256, chunks = 4;
  int *host, *device, *mapped, callbacks = 0;
  hipStream_t streams[2];
  CHECK(hipHostMalloc(&host, chunks * chunk * sizeof(int), hipHostMallocMapped));
  CHECK(hipMalloc(&device, chunks * chunk * sizeof(int)));
  for (auto &stream : streams) CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  for (int i = 0; i < chunks * chunk; i++) host[i] = i;
  for (int part = 0; part < chunks; part++) {
    hipStream_t stream = streams[part % 2];
    int at = part * chunk;
    CHECK(hipMemcpyAsync(device + at, host + at, chunk * sizeof(int), hipMemcpyHostToDevice, stream));
    apply<<<chunk / 64, 64, 0, stream>>>(device + at, [=] __device__(int x) { return 2 * x + part; });
    CHECK(hipMemcpyAsync(host + at, device + at, chunk * sizeof(int), hipMemcpyDeviceToHost, stream));
    CHECK(hipLaunchHostFunc(stream, [](void *count) { ++*(int *)count; }, &callbacks));
  }
  for (auto stream : streams) {
    CHECK(hipStreamSynchronize(stream));
    CHECK(hipStreamDestroy(stream));
  }
  CHECK(hipHostGetDevicePointer((void **)&mapped, host, 0));
  apply<<<chunks, chunk>>>(mapped, [] __device__(int x) { return -x; });
  CHECK(hipDeviceSynchronize());
  for (int i = 0; i < chunks * chunk; i++) EXPECT(host[i] == -(2 * i + i / chunk));
  EXPECT(callbacks == chunks);

  static int registered[64] = {7};
  CHECK(hipHostRegister(registered, sizeof registered, hipHostRegisterDefault));
  apply<<<1, 64>>>(registered, [] __device__(int x) { return x + 1; });
  CHECK(hipDeviceSynchronize());
  CHECK(hipHostUnregister(registered));
  EXPECT(registered[0] == 8 && registered[63] == 1);
  CHECK(hipHostFree(host));
  puts("PASSED");
}
