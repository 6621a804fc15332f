// gpudbg: --block 150 --arg done=i32[1]
#include <hipcub/hipcub.hpp>

__global__ void check(int *done) {
  using Reduce = hipcub::BlockReduce<int, 150>;
  using Scan = hipcub::BlockScan<int, 150>;
  using Pair = hipcub::KeyValuePair<int, float>;
  __shared__ union { Reduce::TempStorage reduce; Scan::TempStorage scan; } storage;
  const int rank = threadIdx.x;
  int sum = Reduce(storage.reduce).Sum(rank);
  __syncthreads();
  int largest = Reduce(storage.reduce).Reduce(rank, hipcub::Max(), 70);
  __syncthreads();
  Pair best = hipcub::BlockReduce<Pair, 150>().Reduce(Pair(rank, rank % 100), hipcub::ArgMax());
  if (rank == 0) assert(sum == 150 * 149 / 2 && largest == 69 && best.key == 99);

  int before, upTo, total;
  Scan(storage.scan).ExclusiveSum(rank, before, total);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(2, upTo);
  assert(before == rank * (rank - 1) / 2 && total == 150 * 149 / 2 && upTo == 2 * rank + 2);
  atomicAdd(done, 1);
}
