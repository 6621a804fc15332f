// __syncwarp() before each round orders the lanes of a wave by contract.
// Twin: warp-synchronous.cu
// gpudbg: --block 32 --arg in=i32[64]:iota --arg total=i32[1]
// gpudbg: --check total=i32[1]:2016
__global__ void sum(const int *in, int *total) {
  __shared__ int partial[32];
  unsigned t = threadIdx.x;
  partial[t] = in[t] + in[t + 32];
  for (unsigned span = 16; span > 0; span /= 2) {
    __syncwarp();
    if (t < span) partial[t] = partial[t] + partial[t + span];
  }
  if (t == 0) *total = partial[0];
}
