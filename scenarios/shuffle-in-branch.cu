// A shuffle inside a branch fetches from lanes that did not take the branch.
// Only even lanes run the shuffle, so the odd lanes that they ask have nothing to offer.
// Twin: shuffle-in-branch-fixed.cu
// gpudbg: --block 32 --arg in=i32[32]:1,2 --arg pairs=i32[16]
// gpudbg: --expect inactive-lane
__global__ void addPairs(const int *in, int *pairs) {
  int own = in[threadIdx.x];
  if (threadIdx.x % 2 == 0) pairs[threadIdx.x / 2] = own + __shfl_down_sync(~0u, own, 1);
}
