// Bandwidth and latency of the caches. `zero` keeps the compiler from hoisting loads.
#include <hip/hip_runtime.h>
#ifndef ELEMENT
#define ELEMENT float
#endif

__global__ void strides(ELEMENT *out, const ELEMENT *in, int stride, int zero, int loads) {
  const ELEMENT *mine = in + threadIdx.x % 64 * stride;
  ELEMENT sum = 0;
#pragma unroll 8
  for (int n = 0; n < loads; n++) sum += mine[n * zero];
  out[threadIdx.x] = sum;
}

// Each load decides the next address. `in` holds zeros; the order, which visits every line, comes from a generator.
__global__ void chase(unsigned *out, const unsigned *in, unsigned lines, int hops) {
  unsigned line = threadIdx.x, loaded = 0;
#pragma unroll 16
  for (int n = 0; n < hops; n++) {
    line = (line * 1664525 + 1013904223) & (lines - 1);
    loaded = in[32 * line + loaded];
  }
  *out = loaded;
}
