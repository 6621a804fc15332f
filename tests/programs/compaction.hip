// Keeps the multiples of three, in order, by ballots within a wave and a scan across waves.
#include "check.h"
#include <hip/hip_runtime.h>

__global__ void compact(const int *in, int *out, int *kept) {
  __shared__ int counts[4];
  int value = in[threadIdx.x], wave = threadIdx.x / warpSize;
  bool keep = value % 3 == 0;
  unsigned long long votes = __ballot(keep);
  if (__lane_id() == 0) counts[wave] = __popcll(votes);
  int total = __syncthreads_count(keep), place = __popcll(votes & __lanemask_lt());
  for (int earlier = 0; earlier < wave; earlier++) place += counts[earlier];
  if (keep) out[place] = value;
  if (threadIdx.x == 0) *kept = total;
}

int main() {
  int values[256], kept, *in, *out, *count;
  for (int i = 0; i < 256; i++) values[i] = i;
  CHECK(hipMalloc(&in, sizeof values));
  CHECK(hipMalloc(&out, sizeof values));
  CHECK(hipMalloc(&count, sizeof kept));
  CHECK(hipMemsetD32(count, -1, 1));
  CHECK(hipMemcpy(in, values, sizeof values, hipMemcpyHostToDevice));
  compact<<<1, 256>>>(in, out, count);
  CHECK(hipMemcpy(&kept, count, sizeof kept, hipMemcpyDeviceToHost));
  CHECK(hipMemcpy(in, out, sizeof values, hipMemcpyDeviceToDevice));
  CHECK(hipMemcpy(values, in, kept * sizeof(int), hipMemcpyDeviceToHost));
  EXPECT(kept == 86);
  for (int i = 0; i < kept; i++) EXPECT(values[i] == 3 * i);
  puts("PASSED");
}
