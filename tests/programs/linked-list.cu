// Pointers inside device memory, virtual calls, and device printf in order with the host's.
#include "check.h"
#include <cassert>

struct Node { int value; Node *next; };
struct Fold { __device__ virtual int apply(int a, int b) const = 0; };
struct Sum : Fold { __device__ int apply(int a, int b) const override { return a + b; } };
struct Largest : Fold { __device__ int apply(int a, int b) const override { return max(a, b); } };

__global__ void walk(const Node *node, int *results) {
  Sum sum;
  Largest largest;
  const Fold &fold = threadIdx.x ? (const Fold &)largest : sum;
  int result = 0;
  for (; node; node = node->next) result = fold.apply(result, node->value);
  assert(result > 0);
  results[threadIdx.x] = result;
  if (threadIdx.x == 0) printf("%s", result == 15 ? "SS" : "??");
}

int main() {
  Node head = {0, nullptr};
  int *results, got[2];
  while (++head.value <= 5) {
    Node *node;
    CHECK(cudaMalloc(&node, sizeof *node));
    CHECK(cudaMemcpy(node, &head, sizeof head, cudaMemcpyHostToDevice));
    head.next = node;
  }
  CHECK(cudaMalloc(&results, sizeof got));
  printf("PA");
  walk<<<1, 2>>>(head.next, results);
  CHECK(cudaMemcpy(got, results, sizeof got, cudaMemcpyDeviceToHost));
  EXPECT(got[0] == 15 && got[1] == 5);
  puts("ED");
}
