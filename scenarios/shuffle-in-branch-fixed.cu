// All lanes take part in the shuffle, and only the store is in the branch.
// Twin: shuffle-in-branch.cu
// gpudbg: --block 32 --arg in=i32[32]:1,2 --arg pairs=i32[16]
// gpudbg: --check pairs=i32[16]:3
__global__ void addPairs(const int *in, int *pairs) {
  int own = in[threadIdx.x];
  int next = __shfl_down_sync(~0u, own, 1);
  if (threadIdx.x % 2 == 0) pairs[threadIdx.x / 2] = own + next;
}
