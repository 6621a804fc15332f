// Bit casts, and conversions with a named rounding mode: rn (nearest), rz (zero), ru (up) and rd (down).
#pragma once
#pragma clang system_header

#define __GPUDBG_BIT_CAST(name, To, From) __GPUDBG_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__GPUDBG_BIT_CAST(__float_as_int, int, float)
__GPUDBG_BIT_CAST(__float_as_uint, unsigned, float)
__GPUDBG_BIT_CAST(__int_as_float, float, int)
__GPUDBG_BIT_CAST(__uint_as_float, float, unsigned)
__GPUDBG_BIT_CAST(__double_as_longlong, long long, double)
__GPUDBG_BIT_CAST(__longlong_as_double, double, long long)
__GPUDBG_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__GPUDBG_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__GPUDBG_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

namespace __gpudbg {
enum class rounding { rn, rz, ru, rd };

template <rounding Mode, class F> __GPUDBG_BOTH F whole(F x) {
  return Mode == rounding::rn   ? __builtin_elementwise_rint(x)
         : Mode == rounding::rz ? __builtin_elementwise_trunc(x)
         : Mode == rounding::ru ? __builtin_elementwise_ceil(x)
                                : __builtin_elementwise_floor(x);
}

/// As the hardware converts: out-of-range values clamp, and NaN is 0.
template <class I, class F> __GPUDBG_BOTH I saturated(F x) {
  constexpr I lowest = I(-1) < 0 ? I(1ull << (8 * sizeof(I) - 1)) : 0, highest = I(~lowest);
  return x != x ? 0 : x <= F(lowest) ? lowest : x >= F(highest) ? highest : I(x);
}

/// Moves a value that was rounded to nearest by one step, if it fell on the wrong side of the exact one.
template <rounding Mode, class Bits, class F> __GPUDBG_BOTH F redirected(F nearest, bool above, bool below) {
  Bits bits = __builtin_bit_cast(Bits, nearest);
  bool negative = bits < 0;
  bool down = above && (Mode == rounding::rd || (Mode == rounding::rz && !negative));
  bool up = below && (Mode == rounding::ru || (Mode == rounding::rz && negative));
  return __builtin_bit_cast(F, Bits(up || down ? bits + (up == negative ? -1 : 1) : bits));
}

template <rounding Mode, class F, class Bits, class I> __GPUDBG_BOTH F from_integer(I x) {
  F nearest = F(x);
  if (Mode == rounding::rn) return nearest;
  bool past_range = nearest >= 2 * F(I(1) << (8 * sizeof(I) - (I(-1) < 0 ? 2 : 1)));
  I back = saturated<I>(nearest);
  return redirected<Mode, Bits>(nearest, past_range || back > x, back < x);
}
} // namespace __gpudbg

// Templates only so that those a program does not call are never instantiated.
#define __GPUDBG_CONVERSION template <__gpudbg::rounding Mode = __gpudbg::rounding::
#define __GPUDBG_CONVERT(mode, name, I)                                                                                \
  __GPUDBG_CONVERSION mode> __GPUDBG_DEVICE I __float2##name##_##mode(float x) {                                       \
    return __gpudbg::saturated<I>(__gpudbg::whole<Mode>(x));                                                           \
  }                                                                                                                    \
  __GPUDBG_CONVERSION mode> __GPUDBG_DEVICE I __double2##name##_##mode(double x) {                                     \
    return __gpudbg::saturated<I>(__gpudbg::whole<Mode>(x));                                                           \
  }                                                                                                                    \
  __GPUDBG_CONVERSION mode> __GPUDBG_DEVICE float __##name##2float_##mode(I x) {                                       \
    return __gpudbg::from_integer<Mode, float, int>(x);                                                                \
  }                                                                                                                    \
  __GPUDBG_CONVERSION mode> __GPUDBG_DEVICE double __##name##2double_##mode(I x) {                                     \
    return __gpudbg::from_integer<Mode, double, long long>(x);                                                         \
  }
#define __GPUDBG_CONVERSIONS(mode)                                                                                     \
  __GPUDBG_CONVERT(mode, int, int)                                                                                     \
  __GPUDBG_CONVERT(mode, uint, unsigned)                                                                               \
  __GPUDBG_CONVERT(mode, ll, long long)                                                                                \
  __GPUDBG_CONVERT(mode, ull, unsigned long long)                                                                      \
  __GPUDBG_CONVERSION mode> __GPUDBG_DEVICE float __double2float_##mode(double x) {                                    \
    float nearest = x;                                                                                                 \
    return __gpudbg::redirected<Mode, int>(nearest, nearest > x, nearest < x);                                         \
  }
__GPUDBG_CONVERSIONS(rn)
__GPUDBG_CONVERSIONS(rz)
__GPUDBG_CONVERSIONS(ru)
__GPUDBG_CONVERSIONS(rd)
