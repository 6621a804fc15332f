// The workgroup and wave collectives of CUB and hipCUB that kernels use most: reductions and scans of one value each.
// As there, a TempStorage needs a barrier before it is used again, and a reduction's result is in the first work-item.
#pragma once
#pragma clang system_header

#include "prelude.h"

#include "hide_macros.h"

namespace __gpudbg_collectives {

#define __GPUDBG_COMBINER(name, expression)                                                                            \
  struct name {                                                                                                        \
    template <class T> __GPUDBG_BOTH_MEMBER T operator()(const T &a, const T &b) const { return expression; }          \
  };
__GPUDBG_COMBINER(Sum, a + b)
__GPUDBG_COMBINER(Min, b < a ? b : a)
__GPUDBG_COMBINER(Max, a < b ? b : a)
typedef Sum __sum;

template <class Key, class Value> struct KeyValuePair {
  Key key;
  Value value;
  KeyValuePair() = default;
  __GPUDBG_BOTH_MEMBER KeyValuePair(Key key, Value value) : key(key), value(value) {}
};
__GPUDBG_COMBINER(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a)
__GPUDBG_COMBINER(ArgMax, a.value < b.value || (b.value == a.value && b.key < a.key) ? b : a)

// The choice of algorithm changes no result, and is ignored.
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

__GPUDBG_DEVICE int __rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

/// Room for one value from each wave, with no constructor to run.
template <class T, int Size> struct alignas(T) __wave_slots {
  char bytes[(Size + warpSize - 1) / warpSize * sizeof(T)];
  __GPUDBG_DEVICE_MEMBER T &operator[](int wave) { return ((T *)bytes)[wave]; }
};

template <class T, int Size = warpSize> struct WarpReduce {
  static_assert(Size <= warpSize && (Size & (Size - 1)) == 0, "gpudbg needs a power of two, up to the wave size");
  struct TempStorage {};
  WarpReduce() = default;
  __GPUDBG_DEVICE_MEMBER WarpReduce(TempStorage &) {}

  template <class F> __GPUDBG_DEVICE_MEMBER T Reduce(T value, F combine, int valid = Size) {
    for (int distance = 1, rank = __lane_id() % Size; distance < Size; distance *= 2) {
      T other = __shfl_down(value, distance, Size);
      if (rank + distance < ::min(valid, Size)) value = combine(value, other);
    }
    return value;
  }
  __GPUDBG_DEVICE_MEMBER T Sum(T value, int valid = Size) { return Reduce(value, __sum(), valid); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1> struct BlockReduce {
  typedef __wave_slots<T, X * Y * Z> TempStorage;
  TempStorage &slots;
  __GPUDBG_DEVICE TempStorage &__own_storage() {
    static __attribute__((shared)) TempStorage reduction_slots;
    return reduction_slots;
  }
  __GPUDBG_DEVICE_MEMBER BlockReduce(TempStorage &storage = __own_storage()) : slots(storage) {}

  template <class F> __GPUDBG_DEVICE_MEMBER T Reduce(T value, F combine, int valid = X * Y * Z) {
    int wave = __rank() / warpSize, count = ::min(valid, X * Y * Z);
    value = WarpReduce<T>().Reduce(value, combine, count - wave * warpSize);
    if (__lane_id() == 0) slots[wave] = value;
    __syncthreads();
    if (__rank() == 0)
      for (wave = 1; wave * warpSize < count; wave++) value = combine(value, slots[wave]);
    return value;
  }
  template <int N, class F> __GPUDBG_DEVICE_MEMBER T Reduce(T (&values)[N], F combine) {
    T value = values[0];
    for (int index = 1; index < N; index++) value = combine(value, values[index]);
    return Reduce(value, combine);
  }
  __GPUDBG_DEVICE_MEMBER T Sum(T value, int valid = X * Y * Z) { return Reduce(value, __sum(), valid); }
  template <int N> __GPUDBG_DEVICE_MEMBER T Sum(T (&values)[N]) { return Reduce(values, __sum()); }
};

template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1> struct BlockScan {
  typedef __wave_slots<T, X * Y * Z> TempStorage;
  TempStorage &slots;
  __GPUDBG_DEVICE_MEMBER BlockScan(TempStorage &storage) : slots(storage) {}

  template <class F> __GPUDBG_DEVICE_MEMBER void InclusiveScan(T value, T &out, F combine, T &total) {
    T before = __before(value, combine, total);
    out = __rank() == 0 ? value : combine(before, value);
  }
  template <class F> __GPUDBG_DEVICE_MEMBER void ExclusiveScan(T value, T &out, T first, F combine, T &total) {
    T before = __before(value, combine, total);
    out = __rank() == 0 ? first : combine(first, before);
  }
  template <class F> __GPUDBG_DEVICE_MEMBER void InclusiveScan(T value, T &out, F combine) {
    T total;
    InclusiveScan(value, out, combine, total);
  }
  template <class F> __GPUDBG_DEVICE_MEMBER void ExclusiveScan(T value, T &out, T first, F combine) {
    T total;
    ExclusiveScan(value, out, first, combine, total);
  }
  __GPUDBG_DEVICE_MEMBER void InclusiveSum(T value, T &out) { InclusiveScan(value, out, __sum()); }
  __GPUDBG_DEVICE_MEMBER void InclusiveSum(T value, T &out, T &total) { InclusiveScan(value, out, __sum(), total); }
  __GPUDBG_DEVICE_MEMBER void ExclusiveSum(T value, T &out) { ExclusiveScan(value, out, T(), __sum()); }
  __GPUDBG_DEVICE_MEMBER void ExclusiveSum(T value, T &out, T &total) { ExclusiveScan(value, out, T(), __sum(), total); }

  /// The values of all earlier work-items, combined. It means nothing in the first.
  template <class F> __GPUDBG_DEVICE_MEMBER T __before(T value, F combine, T &total) {
    const int lane = __lane_id(), own = __rank() / warpSize;
    for (int distance = 1; distance < warpSize; distance *= 2) {
      T other = __shfl_up(value, distance);
      if (lane >= distance) value = combine(other, value);
    }
    if (lane == warpSize - 1 || __rank() == X * Y * Z - 1) slots[own] = value;
    T before = __shfl_up(value, 1);
    __syncthreads();
    total = slots[0];
    for (int wave = 1; wave * warpSize < X * Y * Z; wave++) {
      if (wave == own) before = lane == 0 ? total : combine(total, before);
      total = combine(total, slots[wave]);
    }
    return before;
  }
};

} // namespace __gpudbg_collectives

#include "restore_macros.h"
