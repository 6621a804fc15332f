// Each kernel gets LDS for just the __shared__ variables that it can reach through its calls.
// `low` and `high` are used only in a device function, and still have addresses of their own. `histogram` takes no
// room in `spread`, which never reaches it. `gpudbg inspect lds-layout.hip` shows both maps. LLVM review D73979
// discusses the layout.
// gpudbg: --kernel spread --block 64 --arg in=i32[64]:iota --arg out=i32[1] --check out=i32[1]:63
#include <hip/hip_runtime.h>

__shared__ int low;
__shared__ int high;
__shared__ int histogram[256];

__device__ int range_of(int value) {
  if (threadIdx.x == 0) low = high = value;
  __syncthreads();
  atomicMin(&low, value);
  atomicMax(&high, value);
  __syncthreads();
  return high - low;
}

__global__ void spread(const int *in, int *out) {
  int range = range_of(in[threadIdx.x]);
  if (threadIdx.x == 0) *out = range;
}

__global__ void count(const int *in, int *out) {
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) histogram[bin] = 0;
  __syncthreads();
  atomicAdd(&histogram[in[threadIdx.x] & 255], 1);
  __syncthreads();
  out[threadIdx.x] = histogram[threadIdx.x & 255];
}
