#pragma once

// All that the C++ which is traced from a Python kernel includes. Its operators give what Python's
// do, for any operands, where those of C++ would round another way or be undefined.

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <halocart/detail/stencil/traversal.hpp>
#include <halocart/math.hpp>
#include <halocart/stencil/random.hpp>

namespace halocart::detail::traced {

/// Integers wrap around: they are added, subtracted and multiplied as these.
template <std::integral T>
HALOCART_INLINE_EVERYWHERE std::uint64_t bits(T number) {
  return static_cast<std::uint64_t>(number);
}

/// It has the sign of `b`. An integer that is divided by 0 gives 0, as in numpy.
template <class T>
HALOCART_INLINE_EVERYWHERE T modulo(T a, T b) {
  if constexpr (std::is_unsigned_v<T>) {
    return b == 0 ? 0 : a % b;
  } else if constexpr (std::is_integral_v<T>) {
    const T rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  } else {
    const T rest = std::fmod(a, b);
    return rest == 0 ? math::copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
  }
}

template <class T>
HALOCART_INLINE_EVERYWHERE T floor_divide(T a, T b) {
  if constexpr (std::is_unsigned_v<T>) {
    return b == 0 ? 0 : a / b;
  } else if constexpr (std::is_integral_v<T>) {
    if (b == 0 || b == -1) return static_cast<T>(bits(a) * bits(b));
    return a / b - T{a % b != 0 && (a < 0) != (b < 0)};
  } else {
    const T rest = std::fmod(a, b);
    const T whole = math::round((a - rest) / b) - T(rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : whole == 0 ? math::copysign(whole, a / b) : whole;
  }
}

template <std::integral T>
HALOCART_INLINE_EVERYWHERE T shift_left(T a, T count) {
  return bits(count) < 64 ? static_cast<T>(bits(a) << bits(count)) : 0;
}

template <std::integral T>
HALOCART_INLINE_EVERYWHERE T shift_right(T a, T count) {
  return bits(count) < 64 ? a >> count : a >> 63 >> 1;
}

/// Cuts the fraction off. A number beyond the type's range gives its nearest end, and NaN gives 0.
template <std::integral T>
HALOCART_INLINE_EVERYWHERE T truncated(double x) {
  constexpr T highest = static_cast<T>(~std::uint64_t{0} >> (64 - std::numeric_limits<T>::digits));
  constexpr T lowest = static_cast<T>(~highest);
  if (x >= static_cast<double>(highest)) return highest;
  if (x > static_cast<double>(lowest)) return static_cast<T>(x);
  return x < 0 ? lowest : T{0};
}

/// The traced file's `halocart_stencil()` returns this. The caller sets `object` to the kernel's
/// numbers, which are all its members.
template <class Kernel, class... Arguments>
CompiledKernel stencil() {
  CompiledKernel compiled = compile(Kernel{}, Arguments{}...);
  return {nullptr, compiled.run, compiled.chunk, {}};
}

/// The traced file's `halocart_wall` has this type.
using WallEntry = void(const void* numbers, const GhostLayer& layer, const Box& ghosts);

template <class T, class Kernel>
void wall(const void* numbers, const GhostLayer& layer, const Box& ghosts) {
  for_each_point<is_complex<T>>(
      "halocart custom wall", ghosts,
      CustomGhost<T, Kernel>{*static_cast<const Kernel*>(numbers), layer});
}

}  // namespace halocart::detail::traced
