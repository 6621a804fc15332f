// One float of padding in each row spreads a tile's column over all 32 LDS banks.
// Twin: bank-conflicts.hip
// gpudbg: --grid 8,8 --block 32,32 --arg in=f32[65536]:iota --arg out=f32[65536] --arg n=256
#include <hip/hip_runtime.h>

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
  __syncthreads();
  out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
}
