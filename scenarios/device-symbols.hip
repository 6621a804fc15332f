// Device variables outlive a launch and the host can set them; __shared__ ones do neither.
// The host half of a program registers a shadow of each __device__, __constant__ and __managed__ variable with the
// runtime, which is what copying to and from a symbol uses. Here --symbol sets `scale`, and `launches` counts up
// over three launches.
//
// `gpudbg inspect device-symbols.hip` says for each variable whether the host can reach it, and why. Try
// --symbol staged=i32[4]:1 to see the refusal.
// gpudbg: --block 4 --repeat 3 --symbol scale=i32[4]:1,2,3,4 --arg out=i32[4] --check out=i32[4]:33,36,39,42
#include <hip/hip_runtime.h>

__constant__ int scale[4];
__device__ int launches;
__managed__ int last_launch;
inline __device__ int offset = 10;
__shared__ int staged[4];

__global__ void accumulate(int *out) {
  staged[threadIdx.x] = scale[threadIdx.x] + offset;
  __syncthreads();
  out[threadIdx.x] += staged[threadIdx.x];
  if (threadIdx.x == 0) last_launch = ++launches;
}
