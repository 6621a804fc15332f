// One element for each work-item. A launch limits the workgroups on a compute unit with unused dynamic LDS.
#include <hip/hip_runtime.h>

__device__ size_t item() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void copy(double *a, const double *b) { a[item()] = b[item()]; }

__global__ void scale(double *a, const double *b) { a[item()] = 1.2 * b[item()]; }

__global__ void triad(double *a, const double *b, const double *c) { a[item()] = b[item()] + 3.0 * c[item()]; }

__global__ void add(float *a, const float *b, const float *c) { a[item()] = b[item()] + c[item()]; }

__global__ void three_point(double *a, const double *b, size_t n) {
  size_t i = item();
  if (i > 0 && i < n - 1) a[i] = 0.5 * b[i - 1] - b[i] + 0.5 * b[i + 1];
}

__global__ void laplacian(double *a, const double *b, int n) {
  int x = item(), y = blockIdx.y, z = blockIdx.z;
  if (x == 0 || x >= n - 1 || y == 0 || y >= n - 1 || z == 0 || z >= n - 1) return;
  size_t plane = n * n, at = x + n * y + plane * z;
  a[at] = -6 * b[at] + 1.1 * (b[at - 1] + b[at + 1]) + 1.2 * (b[at - n] + b[at + n]) + 1.3 * (b[at - plane] + b[at + plane]);
}
