// A __shared__ object with a constructor is rebuilt by every work-item, which loses updates.
// There is one object for each workgroup, so "construct once behind a guard" cannot work. nvcc used to run the
// constructor in every work-item that entered the scope: a late wave resets the count that an early one has added to.
//
// Today's nvcc warns (20054) and runs no constructor, so the count starts undefined: try --shared-init nvcc. clang
// refuses the declaration: try --shared-init clang. LLVM review D20039 discusses all three.
// Twin: shared-init-placement-new.cu
// gpudbg: --block 128 --arg total=i32[1] --shared-init nvcc-legacy
// gpudbg: --expect shared-initializer --expect data-race
struct Counter {
  int count;
  __device__ Counter() : count(0) {}
};

__global__ void count_work_items(int *total) {
  __shared__ Counter counter;
  atomicAdd(&counter.count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *total = counter.count;
}
