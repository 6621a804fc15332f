// A 16-bit float type, its pair type, and their functions. Included once for fp16 and once for bf16, with:
//   __N, __N2         the two types
//   __N_NAME(a, b)    the function named a, the type's word ("half"), b
//   __N_STORAGE       what the type holds
// and overloads of __gpudbg::widen and __gpudbg::narrow for the storage.
// Arithmetic is done in float and rounded once more, which gives the correctly rounded result for + - * / and sqrt.
#pragma clang system_header

struct __N_RAW { unsigned short x; };
struct __N2_RAW { unsigned short x, y; };

struct __N {
  __N_STORAGE __value;
  __N() = default;
  __GPUDBG_BOTH_MEMBER constexpr __N(__N_RAW raw) : __value(__builtin_bit_cast(__N_STORAGE, raw.x)) {}
  template <class T, class = __gpudbg::when<__gpudbg::is_number<T>()>>
  __GPUDBG_BOTH_MEMBER __N(T x) : __value(__gpudbg::narrow(__gpudbg::odd_float(x), __N_STORAGE())) {}
  __GPUDBG_BOTH_MEMBER operator float() const { return __gpudbg::widen(__value); }
  __GPUDBG_BOTH_MEMBER operator __N_RAW() const { return {__builtin_bit_cast(unsigned short, __value)}; }
};

struct __align__(4) __N2 {
  __N x, y;
  __N2() = default;
  __GPUDBG_BOTH_MEMBER constexpr __N2(__N low, __N high) : x(low), y(high) {}
  __GPUDBG_BOTH_MEMBER constexpr __N2(__N2_RAW raw) : x(__N_RAW{raw.x}), y(__N_RAW{raw.y}) {}
  __GPUDBG_BOTH_MEMBER operator __N2_RAW() const { return {__N_RAW(x).x, __N_RAW(y).x}; }
};

namespace __gpudbg {
__GPUDBG_BOTH short bits_of(__N x) { return __builtin_bit_cast(short, x.__value); }
template <rounding Mode> __GPUDBG_BOTH __N rounded(double x, __N *) {
  __N nearest = x;
  return __N_RAW{(unsigned short)redirected<Mode, short>(bits_of(nearest), float(nearest) > x, float(nearest) < x)};
}
template <> struct unit_of<__N> { typedef unsigned short type; };
template <> struct unit_of<__N2> { typedef int type; };
} // namespace __gpudbg

#define __N_FUNCTION template <class = void> __GPUDBG_BOTH
#define __N_DEVICE_FUNCTION template <class = void> __GPUDBG_DEVICE

__N_FUNCTION __N __N_NAME(__float2, )(float x) { return x; }
__N_FUNCTION __N __N_NAME(__double2, )(double x) { return x; }
__N_FUNCTION float __N_NAME(__, 2float)(__N x) { return x; }
__N_FUNCTION short __N_NAME(__, _as_short)(__N x) { return __gpudbg::bits_of(x); }
__N_FUNCTION unsigned short __N_NAME(__, _as_ushort)(__N x) { return __gpudbg::bits_of(x); }
__N_FUNCTION __N __N_NAME(__short_as_, )(short bits) { return __N_RAW{(unsigned short)bits}; }
__N_FUNCTION __N __N_NAME(__ushort_as_, )(unsigned short bits) { return __N_RAW{bits}; }

#define __N_FROM(mode, name, T)                                                                                        \
  __N_FUNCTION __N __N_NAME(__##name##2, _##mode)(T x) {                                                               \
    return __gpudbg::rounded<__gpudbg::rounding::mode>(x, (__N *)0);                                                   \
  }
#define __N_INTEGER(mode, name, T)                                                                                     \
  __N_FROM(mode, name, T)                                                                                              \
  __N_FUNCTION T __N_NAME(__, 2##name##_##mode)(__N x) {                                                               \
    return __gpudbg::saturated<T>(__gpudbg::whole<__gpudbg::rounding::mode>(float(x)));                                \
  }
#define __N_MODE(mode)                                                                                                 \
  __N_FROM(mode, float, float)                                                                                         \
  __N_INTEGER(mode, short, short) __N_INTEGER(mode, ushort, unsigned short)                                            \
  __N_INTEGER(mode, int, int) __N_INTEGER(mode, uint, unsigned)                                                        \
  __N_INTEGER(mode, ll, long long) __N_INTEGER(mode, ull, unsigned long long)
__N_MODE(rn) __N_MODE(rz) __N_MODE(ru) __N_MODE(rd)

__N_FUNCTION __N2 __N_NAME(make_, 2)(__N low, __N high) { return {low, high}; }
__N_FUNCTION __N2 __N_NAME(__halves2, 2)(__N low, __N high) { return {low, high}; }
__N_FUNCTION __N2 __N_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__N_FUNCTION __N2 __N_NAME(__float2, 2_rn)(float x) { return {x, x}; }
__N_FUNCTION __N2 __N_NAME(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
__N_FUNCTION __N2 __N_SPREAD(__N x) { return {x, x}; }
__N_FUNCTION float2 __N_NAME(__, 22float2)(__N2 pair) { return make_float2(pair.x, pair.y); }
__N_FUNCTION float __low2float(__N2 pair) { return pair.x; }
__N_FUNCTION float __high2float(__N2 pair) { return pair.y; }
__N_FUNCTION __N __N_NAME(__low2, )(__N2 pair) { return pair.x; }
__N_FUNCTION __N __N_NAME(__high2, )(__N2 pair) { return pair.y; }
__N_FUNCTION __N2 __N_NAME(__low2, 2)(__N2 pair) { return {pair.x, pair.x}; }
__N_FUNCTION __N2 __N_NAME(__high2, 2)(__N2 pair) { return {pair.y, pair.y}; }
__N_FUNCTION __N2 __N_NAME(__lows2, 2)(__N2 a, __N2 b) { return {a.x, b.x}; }
__N_FUNCTION __N2 __N_NAME(__highs2, 2)(__N2 a, __N2 b) { return {a.y, b.y}; }
__N_FUNCTION __N2 __lowhigh2highlow(__N2 pair) { return {pair.y, pair.x}; }

// Operators take only the type itself, so that a mixed expression converts to float without ambiguity.
#define __N_OPERATOR template <class T, __gpudbg::when<__is_same(T, __N), int> = 0> __GPUDBG_BOTH
#define __N_BINARY(name, expression)                                                                                   \
  __N_FUNCTION __N __h##name(__N p, __N q) { float a = p, b = q; return expression; }                                  \
  __N_FUNCTION __N2 __h##name##2(__N2 a, __N2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
#define __N_ARITHMETIC(name, op)                                                                                       \
  __N_BINARY(name, a op b)                                                                                             \
  __N_FUNCTION __N __h##name##_rn(__N a, __N b) { return __h##name(a, b); }                                            \
  __N_FUNCTION __N2 __h##name##2_rn(__N2 a, __N2 b) { return __h##name##2(a, b); }                                     \
  __N_FUNCTION __N __h##name##_sat(__N a, __N b) { return __gpudbg::unit(__h##name(a, b)); }                           \
  __N_FUNCTION __N2 __h##name##2_sat(__N2 a, __N2 b) { return {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)}; }\
  __N_OPERATOR T operator op(T a, T b) { return __h##name(a, b); }                                                     \
  __N_OPERATOR T &operator op##=(T &a, __gpudbg::same<T> b) { return a = __h##name(a, b); }                            \
  __N_FUNCTION __N2 operator op(__N2 a, __N2 b) { return __h##name##2(a, b); }                                         \
  __N_FUNCTION __N2 &operator op##=(__N2 &a, __N2 b) { return a = __h##name##2(a, b); }
__N_ARITHMETIC(add, +) __N_ARITHMETIC(sub, -) __N_ARITHMETIC(mul, *) __N_ARITHMETIC(div, /)
__N_BINARY(min, __builtin_fminf(a, b)) __N_BINARY(max, __builtin_fmaxf(a, b))
__N_OPERATOR T min(T a, T b) { return __hmin(a, b); }
__N_OPERATOR T max(T a, T b) { return __hmax(a, b); }
__N_FUNCTION __N2 __h2div(__N2 a, __N2 b) { return a / b; }

__N_FUNCTION __N __hfma(__N a, __N b, __N c) { return double(a) * double(b) + double(c); }
__N_FUNCTION __N __hfma_sat(__N a, __N b, __N c) { return __gpudbg::unit(__hfma(a, b, c)); }
__N_FUNCTION __N __hfma_relu(__N a, __N b, __N c) { __N sum = __hfma(a, b, c); return float(sum) < 0 ? __N(0) : sum; }
__N_FUNCTION __N2 __hfma2(__N2 a, __N2 b, __N2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
__N_FUNCTION __N2 __hfma2_sat(__N2 a, __N2 b, __N2 c) { return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)}; }
__N_FUNCTION __N2 __hfma2_relu(__N2 a, __N2 b, __N2 c) { return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)}; }
__N_FUNCTION __N __hneg(__N x) { return -float(x); }
__N_FUNCTION __N __habs(__N x) { return __builtin_fabsf(x); }
__N_FUNCTION __N2 __hneg2(__N2 pair) { return {__hneg(pair.x), __hneg(pair.y)}; }
__N_FUNCTION __N2 __habs2(__N2 pair) { return {__habs(pair.x), __habs(pair.y)}; }
__N_OPERATOR T operator-(T x) { return __hneg(x); }
__N_OPERATOR T operator+(T x) { return x; }
__N_OPERATOR T &operator++(T &x) { return x += 1; }
__N_OPERATOR T &operator--(T &x) { return x -= 1; }
__N_OPERATOR T operator++(T &x, int) { T old = x; return ++x, old; }
__N_OPERATOR T operator--(T &x, int) { T old = x; return --x, old; }
__N_FUNCTION __N2 operator-(__N2 pair) { return __hneg2(pair); }

#define __N_TEST(name, expression)                                                                                     \
  __N_FUNCTION bool __h##name(__N p, __N q) { float a = p, b = q; return expression; }                                 \
  __N_FUNCTION __N2 __h##name##2(__N2 a, __N2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }                \
  __N_FUNCTION bool __hb##name##2(__N2 a, __N2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __N_COMPARISON(name, op)                                                                                       \
  __N_TEST(name, a op b && !__builtin_isunordered(a, b))                                                               \
  __N_TEST(name##u, a op b || __builtin_isunordered(a, b))                                                             \
  __N_FUNCTION bool operator op(__N2 a, __N2 b) { return __hb##name##2(a, b); }
__N_COMPARISON(eq, ==) __N_COMPARISON(ne, !=) __N_COMPARISON(lt, <) __N_COMPARISON(le, <=)
__N_COMPARISON(gt, >) __N_COMPARISON(ge, >=)
__N_FUNCTION bool __hisnan(__N x) { return __builtin_isnan(float(x)); }
__N_FUNCTION int __hisinf(__N x) { return __builtin_isinf(float(x)) ? (float(x) < 0 ? -1 : 1) : 0; }
__N_FUNCTION __N2 __hisnan2(__N2 pair) { return {__hisnan(pair.x), __hisnan(pair.y)}; }

#define __N_MATHS(name, function)                                                                                      \
  __N_DEVICE_FUNCTION __N h##name(__N x) { return function(float(x)); }                                                \
  __N_DEVICE_FUNCTION __N2 h2##name(__N2 pair) { return {h##name(pair.x), h##name(pair.y)}; }
__N_MATHS(sqrt, sqrtf) __N_MATHS(rsqrt, rsqrtf) __N_MATHS(rcp, __frcp_rn) __N_MATHS(sin, sinf) __N_MATHS(cos, cosf)
__N_MATHS(exp, expf) __N_MATHS(exp2, exp2f) __N_MATHS(exp10, exp10f) __N_MATHS(log, logf) __N_MATHS(log2, log2f)
__N_MATHS(log10, log10f) __N_MATHS(floor, floorf) __N_MATHS(ceil, ceilf) __N_MATHS(trunc, truncf)
__N_MATHS(rint, rintf) __N_MATHS(tanh, tanhf)

#define __N_ATOMIC_ADD(name)                                                                                           \
  __N_DEVICE_FUNCTION __N name(__N *address, __N value) { return __gpudbg::add_by_swap<unsigned short>(address, value); } \
  __N_DEVICE_FUNCTION __N2 name(__N2 *address, __N2 value) { return __gpudbg::add_by_swap<unsigned>(address, value); }
__N_ATOMIC_ADD(atomicAdd) __N_ATOMIC_ADD(unsafeAtomicAdd)

#undef __N
#undef __N2
#undef __N_RAW
#undef __N2_RAW
#undef __N_NAME
#undef __N_SPREAD
#undef __N_STORAGE
