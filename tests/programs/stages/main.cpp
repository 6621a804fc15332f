// A program whose kernels are in two files, with private names in common. Only a header says that this one uses CUDA.
#include <vector_types.h>

#include <cstdio>

float scaleAndSum(float2 pair);
int countCooperatively(int extraGroups);

int main(int count, char **) {
  std::puts(scaleAndSum({1.5f, 2}) == 7 && countCooperatively(count - 1) == 0 ? "PASSED" : "FAILED");
}
