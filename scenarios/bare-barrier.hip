// The bare s_barrier instruction lines waves up, but does not wait for their writes.
// On gfx900 the back end adds a wait by itself, so the same code is safe there: try --target gfx900.
// Twin: bare-barrier-fixed.hip
// gpudbg: --target gfx90a --block 128 --arg out=i32[128]
// gpudbg: --expect unfenced-barrier
#include <hip/hip_runtime.h>

__global__ void broadcast(int *out) {
  __shared__ int answer;
  if (threadIdx.x == 0) answer = 42;
  __builtin_amdgcn_s_barrier();
  out[threadIdx.x] = answer;
}
