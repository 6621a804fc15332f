// In a grid-stride loop, neighbouring lanes touch neighbouring elements and use whole cache lines.
// Twin: coalescing.hip
// gpudbg: --grid 16 --block 256 --arg in=i32[131072]:iota --arg out=i32[131072] --arg each=32
#include <hip/hip_runtime.h>

__global__ void twice(const int *in, int *out, int each) {
  int item = blockIdx.x * blockDim.x + threadIdx.x;
  for (int n = 0; n < each; n++) {
    int i = n * gridDim.x * blockDim.x + item;
    out[i] = 2 * in[i];
  }
}
