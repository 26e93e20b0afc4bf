#pragma once

#include <cstdint>

#include <halocart/detail/base/build.hpp>

namespace halocart {

enum class Axis : std::uint8_t { x, y, z };

/// The type of every parameter that names an axis. It takes an Axis, or its number: 0 for x.
struct AnyAxis {
  HALOCART_INLINE_EVERYWHERE constexpr AnyAxis(int given) : number(given) {}
  HALOCART_INLINE_EVERYWHERE constexpr AnyAxis(Axis axis) : number(static_cast<int>(axis)) {}

  int number;
};

namespace detail {
/// Throws Error, with the name of the call, unless the number is 0, 1 or 2.
int checked_number(const char* call, AnyAxis axis);
}  // namespace detail

}  // namespace halocart
