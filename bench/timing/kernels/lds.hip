// LDS reads whose lanes are `stride` elements of type ELEMENT apart, wrapped into the array.
#include <hip/hip_runtime.h>
typedef int word1;
typedef int word2 __attribute__((ext_vector_type(2)));
typedef int word4 __attribute__((ext_vector_type(4)));
#ifndef ELEMENT
#define ELEMENT word1
#endif
#ifndef READS
#define READS 64
#endif

__global__ void strided(ELEMENT *out, int stride) {
  constexpr int count = 8192 / sizeof(ELEMENT);
  __shared__ ELEMENT table[count];
  for (int i = threadIdx.x; i < count; i += blockDim.x) table[i] = i;
  __syncthreads();
  // Through a flat pointer, the compiler would wait after each volatile read.
  auto mine = (volatile __attribute__((address_space(3))) ELEMENT *)&table[threadIdx.x * stride % count];
  ELEMENT sum = 0;
#pragma unroll
  for (int n = 0; n < READS; n++) sum += *mine;
  out[threadIdx.x] = sum;
}

// Every lane reads bank 0, once. Nothing is written, so that the read is all that is counted.
__global__ void one_bank(int *out) {
  __shared__ int table[1024];
  out[threadIdx.x] = ((volatile int *)table)[32 * threadIdx.x];
}
