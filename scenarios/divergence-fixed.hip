// With the even elements in a workgroup's first waves and the odd ones in its last, no wave has to run both paths.
// Twin: divergence.hip
// gpudbg: --grid 4 --block 256 --arg data=u32[1024]:iota --arg rounds=100
#include <hip/hip_runtime.h>

__global__ void scramble(unsigned *data, int rounds) {
  int i = blockIdx.x * 256 + threadIdx.x % 128 * 2 + threadIdx.x / 128;
  unsigned x = data[i];
  if (i % 2 == 0) {
    for (int n = 0; n < rounds; n++) x = (x ^ x >> 15) * 0x2c1b3c6d;
  } else {
    for (int n = 0; n < rounds; n++) x = (x ^ x << 7) + (x >> 3);
  }
  data[i] = x;
}
