// CUDA's __v*2 and __v*4 functions, which work on the halves or bytes of a word.
#pragma once
#pragma clang system_header

namespace __gpudbg {
template <class Part, class F> __GPUDBG_DEVICE unsigned each_part(unsigned a, unsigned b, F of) {
  constexpr unsigned bits = 8 * sizeof(Part);
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += bits) result |= (of(Part(a >> at), Part(b >> at)) & ((1u << bits) - 1)) << at;
  return result;
}
template <class Part> __GPUDBG_DEVICE int clamped(int x) {
  constexpr int lowest = Part(-1) < 0 ? -(1 << (8 * sizeof(Part) - 1)) : 0;
  return min(max(x, lowest), lowest + (1 << 8 * sizeof(Part)) - 1);
}
} // namespace __gpudbg

#define __GPUDBG_PACKED_AS(name, Type, expression)                                                                     \
  template <class Part = Type> __GPUDBG_DEVICE unsigned name(unsigned x, unsigned y) {                                 \
    return __gpudbg::each_part<Part>(x, y, [](int a, int b) __attribute__((nodebug)) -> int { return expression; });   \
  }
#define __GPUDBG_PACKED(name, expression)                                                                              \
  __GPUDBG_PACKED_AS(name##2, uint16_t, expression) __GPUDBG_PACKED_AS(name##4, uint8_t, expression)
#define __GPUDBG_PACKED_SIGNS(as_signed, as_unsigned, expression)                                                      \
  __GPUDBG_PACKED(as_unsigned, expression)                                                                             \
  __GPUDBG_PACKED_AS(as_signed##2, int16_t, expression) __GPUDBG_PACKED_AS(as_signed##4, int8_t, expression)
#define __GPUDBG_PACKED_ORDER(name, op)                                                                                \
  __GPUDBG_PACKED_SIGNS(__vcmp##name##s, __vcmp##name##u, -(a op b))                                                   \
  __GPUDBG_PACKED_SIGNS(__vset##name##s, __vset##name##u, a op b)
#define __GPUDBG_FROM_ZERO(name, difference)                                                                           \
  template <class = void> __GPUDBG_DEVICE unsigned name##2(unsigned x) { return difference##2(0, x); }                 \
  template <class = void> __GPUDBG_DEVICE unsigned name##4(unsigned x) { return difference##4(0, x); }

__GPUDBG_PACKED(__vadd, a + b)
__GPUDBG_PACKED(__vsub, a - b)
__GPUDBG_PACKED(__vavgu, (a + b + 1) / 2)
__GPUDBG_PACKED(__vhaddu, (a + b) / 2)
__GPUDBG_PACKED(__vseteq, a == b)
__GPUDBG_PACKED(__vsetne, a != b)
__GPUDBG_PACKED(__vcmpeq, -(a == b))
__GPUDBG_PACKED(__vcmpne, -(a != b))
__GPUDBG_PACKED_ORDER(lt, <)
__GPUDBG_PACKED_ORDER(le, <=)
__GPUDBG_PACKED_ORDER(gt, >)
__GPUDBG_PACKED_ORDER(ge, >=)
__GPUDBG_PACKED_SIGNS(__vmins, __vminu, min(a, b))
__GPUDBG_PACKED_SIGNS(__vmaxs, __vmaxu, max(a, b))
__GPUDBG_PACKED_SIGNS(__vabsdiffs, __vabsdiffu, abs(a - b))
__GPUDBG_PACKED_SIGNS(__vaddss, __vaddus, __gpudbg::clamped<Part>(a + b))
__GPUDBG_PACKED_SIGNS(__vsubss, __vsubus, __gpudbg::clamped<Part>(a - b))
__GPUDBG_FROM_ZERO(__vneg, __vsub)
__GPUDBG_FROM_ZERO(__vnegss, __vsubss)
__GPUDBG_FROM_ZERO(__vabs, __vabsdiffs)

template <class Word = unsigned> __GPUDBG_DEVICE Word __vsadu4(__gpudbg::same<Word> x, unsigned y) {
  return __dp4a(__vabsdiffu4(x, y), 0x01010101u, 0u);
}
