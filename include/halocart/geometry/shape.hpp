#pragma once

#include <array>

#include <halocart/base/box.hpp>

namespace halocart {

/// The offsets at which a stencil reads a field. The default is the point itself.
struct Shape {
  std::array<int, 3> lower{};  ///< at most 0
  std::array<int, 3> upper{};  ///< at least 0
  bool diagonals = false;      ///< whether an offset may be non-zero on more than one axis
};

/// Offsets up to `radius` along one axis at a time: `star(1)` has 7 points.
constexpr Shape star(int radius) {
  return {{-radius, -radius, -radius}, {radius, radius, radius}, false};
}

/// The same from `lower` to `upper`, so it may be one-sided.
constexpr Shape star(const std::array<int, 3>& lower, const std::array<int, 3>& upper) {
  return {lower, upper, false};
}

/// The offsets from `lower` to `upper` along one axis.
constexpr Shape along(AnyAxis axis, int lower, int upper) {
  Shape shape;
  shape.lower.at(axis.number) = lower;
  shape.upper.at(axis.number) = upper;
  return shape;
}

/// Every offset from `lower` to `upper`, both included. It may be one-sided.
constexpr Shape offsets(const std::array<int, 3>& lower, const std::array<int, 3>& upper) {
  return {lower, upper, true};
}

/// Every offset up to `radius` on each axis: `box(1)` has 27 points.
constexpr Shape box(int radius) {
  return offsets({-radius, -radius, -radius}, {radius, radius, radius});
}

/// The point itself, one offset, and all between the two.
constexpr Shape toward(int di, int dj, int dk) {
  return offsets({di < 0 ? di : 0, dj < 0 ? dj : 0, dk < 0 ? dk : 0},
                 {di > 0 ? di : 0, dj > 0 ? dj : 0, dk > 0 ? dk : 0});
}

namespace detail {

constexpr bool has_offsets(const Shape& shape) {
  return shape.lower != std::array{0, 0, 0} || shape.upper != std::array{0, 0, 0};
}

}  // namespace detail
}  // namespace halocart
