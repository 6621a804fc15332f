// Taking and releasing the lock within one round of the loop lets each lane have its turn.
// Twin: spin-lock.hip
// gpudbg: --block 64 --arg lock=i32[1] --arg count=i32[1]
// gpudbg: --check count=i32[1]:64
#include <hip/hip_runtime.h>

__global__ void increment(int *lock, int *count) {
  for (bool isDone = false; !isDone;) {
    if (atomicExch(lock, 1) == 0) {
      __threadfence();
      *count += 1;
      __threadfence();
      atomicExch(lock, 0);
      isDone = true;
    }
  }
}
