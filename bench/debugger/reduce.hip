// The kernel in the picture of the debugger: a sum whose loop lacks its barrier.
// gpudbg: --grid 24 --block 256 --arg in=i32[6144]:iota --arg sums=i32[24]:uninit
#include <hip/hip_runtime.h>
__global__ void reduce(const int *in, int *sums) {
  __shared__ int partial[256];
  int t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int stride = 128; stride > 0; stride /= 2) {
    if (t < stride) {
      int other = partial[t + stride];
      partial[t] += other;
    }
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
