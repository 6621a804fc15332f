// A tiled transpose between pitched allocations. Like many CUDA files, it includes no CUDA header.
#include "check.h"

constexpr int TILE = 16, WIDTH = 50, HEIGHT = 37;

__global__ void transpose(const char *in, size_t inPitch, char *out, size_t outPitch) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < WIDTH && y < HEIGHT) tile[threadIdx.y][threadIdx.x] = ((const float *)(in + y * inPitch))[x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  if (x < HEIGHT && y < WIDTH) ((float *)(out + y * outPitch))[x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  static float matrix[HEIGHT][WIDTH], result[WIDTH][HEIGHT];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) matrix[y][x] = sqrt(100 * y + x);
  char *in, *out;
  size_t inPitch, outPitch;
  CHECK(cudaMallocPitch(&in, &inPitch, sizeof matrix[0], HEIGHT));
  CHECK(cudaMallocPitch((void **)&out, &outPitch, sizeof result[0], WIDTH));
  CHECK(cudaMemset2D(out, outPitch, 0, sizeof result[0], WIDTH));
  CHECK(cudaMemcpy2D(in, inPitch, matrix, sizeof matrix[0], sizeof matrix[0], HEIGHT, cudaMemcpyHostToDevice));
  dim3 blockDim(TILE, TILE), gridDim((WIDTH + TILE - 1) / TILE, (HEIGHT + TILE - 1) / TILE);
  transpose<<<gridDim, blockDim>>>(in, inPitch, out, outPitch);
  CHECK(cudaMemcpy2D(result, sizeof result[0], out, outPitch, sizeof result[0], WIDTH, cudaMemcpyDeviceToHost));
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) EXPECT(result[x][y] == matrix[y][x]);
  CHECK(cudaDeviceReset());
  puts("PASSED");
}
