// Under the old nvcc, recursion constructs and destroys the one __shared__ object again at every level.
// Even one work-item goes wrong. Each call adds 1 to the object, recurses, and returns what it then holds. The inner
// call's destructor has run by then on the same bytes, so the outer calls see -1 where they expect 1.
// Twin: shared-init-placement-new.cu
// gpudbg: --block 1 --arg seen=i32[3] --check seen=i32[3]:1,-1,-1 --shared-init nvcc-legacy
// gpudbg: --expect shared-initializer
struct Scratch {
  int value;
  __device__ Scratch() : value(0) {}
  __device__ ~Scratch() { value = -1; }
};

__device__ void descend(int depth, int *seen) {
  __shared__ Scratch scratch;
  scratch.value += 1;
  if (depth > 0) descend(depth - 1, seen);
  seen[depth] = scratch.value;
}

__global__ void recurse(int *seen) { descend(2, seen); }
