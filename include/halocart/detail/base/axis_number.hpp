#pragma once

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>

namespace halocart::detail {

/// A parameter that takes an Axis, or its number: 0 for x.
struct AxisNumber {
  HALOCART_EVERYWHERE constexpr AxisNumber(int given) : number(given) {}
  HALOCART_EVERYWHERE constexpr AxisNumber(Axis axis) : number(static_cast<int>(axis)) {}

  int number;
};

}  // namespace halocart::detail
