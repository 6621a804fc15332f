// Lanes of one wave wait for a lock that a lane of the same wave holds.
// The lane that wins leaves the loop, but a wave rejoins before it goes on, so the winner waits for the losers and
// never unlocks.
// Twin: spin-lock-fixed.hip
// gpudbg: --block 64 --arg lock=i32[1] --arg count=i32[1]
// gpudbg: --expect deadlock
#include <hip/hip_runtime.h>

__global__ void increment(int *lock, int *count) {
  while (atomicExch(lock, 1) != 0) {}
  __threadfence();
  *count += 1;
  __threadfence();
  atomicExch(lock, 0);
}
