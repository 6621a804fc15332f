// The last rounds of a sum lean on lockstep and volatile instead of synchronising.
// It is the classic CUDA idiom, and it works for as long as the lanes of a wave move together and the compiler keeps
// the order.
// Twin: warp-synchronous-fixed.cu
// gpudbg: --block 32 --arg in=i32[64]:iota --arg total=i32[1]
// gpudbg: --expect wave-race
__global__ void sum(const int *in, int *total) {
  __shared__ volatile int partial[32];
  unsigned t = threadIdx.x;
  partial[t] = in[t] + in[t + 32];
  for (unsigned span = 16; span > 0; span /= 2) {
    if (t < span) partial[t] = partial[t] + partial[t + span];
  }
  if (t == 0) *total = partial[0];
}
