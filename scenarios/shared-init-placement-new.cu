// The portable way to construct a __shared__ object: placement new in one work-item, then a barrier.
// The storage is plain bytes, so all three --shared-init modes agree, and the count is always 128.
// Twin: shared-init-race.cu
// gpudbg: --block 128 --arg total=i32[1] --check total=i32[1]:128
#include <new>

struct Counter {
  int count;
  __device__ Counter() : count(0) {}
};

__global__ void count_work_items(int *total) {
  alignas(Counter) __shared__ char storage[sizeof(Counter)];
  Counter *counter = reinterpret_cast<Counter *>(storage);
  if (threadIdx.x == 0) new (storage) Counter();
  __syncthreads();
  atomicAdd(&counter->count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *total = counter->count;
}
