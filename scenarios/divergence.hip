// When odd and even work-items take different paths, every wave runs both with half of its lanes idle.
// A wave has one program counter, so it goes through the two sides in turn. The result is right, only slow: see
// `gpudbg profile divergence.hip`.
// Twin: divergence-fixed.hip
// gpudbg: --grid 4 --block 256 --arg data=u32[1024]:iota --arg rounds=100
#include <hip/hip_runtime.h>

__global__ void scramble(unsigned *data, int rounds) {
  int i = blockIdx.x * 256 + threadIdx.x;
  unsigned x = data[i];
  if (i % 2 == 0) {
    for (int n = 0; n < rounds; n++) x = (x ^ x >> 15) * 0x2c1b3c6d;
  } else {
    for (int n = 0; n < rounds; n++) x = (x ^ x << 7) + (x >> 3);
  }
  data[i] = x;
}
