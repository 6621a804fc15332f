// Writes an image through a surface, then samples it in each mode. The answers are worked out by hand.
#include "check.h"
#include <cuda_runtime.h>

texture<unsigned char, cudaTextureType1D, cudaReadModeNormalizedFloat> bytes;
__managed__ float got[16];

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(10.0f * threadIdx.y + threadIdx.x, surface, threadIdx.x * sizeof(float), threadIdx.y, cudaBoundaryModeZero);
}

__global__ void sample(cudaTextureObject_t point, cudaTextureObject_t linear, cudaTextureObject_t pairs, cudaSurfaceObject_t surface) {
  got[0] = tex2D<float>(point, 2.9f, 1.1f);
  got[1] = tex2D<float>(point, -3, 99);
  got[2] = tex2D<float>(linear, 1.75f / 4, 1.0f / 2);
  got[3] = tex2D<float>(linear, 0, 0.25f);
  got[4] = tex2D<float>(linear, 0.125f, 1.25f);
  got[5] = tex1Dfetch<int2>(pairs, 1).y;
  got[6] = tex1Dfetch<int2>(pairs, 2).x;
  got[7] = tex1Dfetch(bytes, 4);
  surf2Dread(&got[8], surface, 99 * sizeof(float), 0, cudaBoundaryModeClamp);
}

int main() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource;
  memset(&resource, 0, sizeof resource);
  resource.resType = cudaResourceTypeArray;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, 4, 2, cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, dim3(5, 3)>>>(surface);
  float image[2][4];
  CHECK(cudaMemcpy2DFromArray(image, sizeof image[0], resource.res.array.array, 0, 0, sizeof image[0], 2, cudaMemcpyDeviceToHost));
  EXPECT(image[1][3] == 13);

  cudaTextureObject_t point, linear, pairs;
  cudaTextureDesc sampler = {};
  CHECK(cudaCreateTextureObject(&point, &resource, &sampler, NULL));
  sampler.filterMode = cudaFilterModeLinear;
  sampler.normalizedCoords = true;
  sampler.addressMode[0] = cudaAddressModeWrap;
  sampler.addressMode[1] = cudaAddressModeMirror;
  CHECK(cudaCreateTextureObject(&linear, &resource, &sampler, NULL));

  int numbers[] = {1, 51, 3, 4};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.desc = cudaCreateChannelDesc<int2>();
  resource.res.linear.sizeInBytes = sizeof numbers;
  CHECK(cudaMalloc(&resource.res.linear.devPtr, sizeof numbers));
  CHECK(cudaMemcpy(resource.res.linear.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  sampler = {};
  CHECK(cudaCreateTextureObject(&pairs, &resource, &sampler, NULL));
  CHECK(cudaBindTexture(NULL, bytes, resource.res.linear.devPtr, sizeof numbers));

  sample<<<1, 1>>>(point, linear, pairs, surface);
  CHECK(cudaDeviceSynchronize());
  const float wanted[] = {12, 10, 6.25f, 1.5f, 10, 4, 0, 0.2f, 3};
  for (int i = 0; i < 9; i++)
    if (got[i] != wanted[i]) return printf("FAILED: sample %d is %g\n", i, got[i]);
  CHECK(cudaDestroyTextureObject(point));
  CHECK(cudaDestroySurfaceObject(surface));
  puts("PASSED");
}
