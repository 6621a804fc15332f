// Giving each work-item its own run of elements makes every load touch 64 cache lines.
// That is the right way to split a loop among CPU threads. On a GPU the lanes of a wave load together, and here they
// are 128 bytes apart. The result is right, only slow: see `gpudbg profile coalescing.hip`.
// Twin: coalescing-fixed.hip
// gpudbg: --grid 16 --block 256 --arg in=i32[131072]:iota --arg out=i32[131072] --arg each=32
#include <hip/hip_runtime.h>

__global__ void twice(const int *in, int *out, int each) {
  int item = blockIdx.x * blockDim.x + threadIdx.x;
  for (int n = 0; n < each; n++) {
    int i = item * each + n;
    out[i] = 2 * in[i];
  }
}
