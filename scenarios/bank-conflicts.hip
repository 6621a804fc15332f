// Reading a 32x32 LDS tile by columns sends every lane to the same bank.
// LDS has 32 banks of 4 bytes, and a row of the tile is 32 floats, so a whole column lies in one bank and its
// elements are served one after another. The result is right, only slow: see `gpudbg profile bank-conflicts.hip`.
// Twin: bank-conflicts-fixed.hip
// gpudbg: --grid 8,8 --block 32,32 --arg in=f32[65536]:iota --arg out=f32[65536] --arg n=256
#include <hip/hip_runtime.h>

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
  __syncthreads();
  out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
}
