#pragma once

// Arithmetic on indices and boxes.

#include <algorithm>

#include <halocart/base/box.hpp>

namespace halocart::detail {

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }
/// The size of the largest part, where `count` things go into the fewest even parts of up to
/// `most`.
constexpr Index even_part(Index count, Index most) {
  return ceil_div(count, ceil_div(count, most));
}
/// `a` modulo `b`, from 0 up to `b` also for a negative `a`.
constexpr Index wrap(Index a, Index b) { return (a % b + b) % b; }

/// The first of `count` things that part `n` of `parts` takes, and the one past its last.
constexpr std::array<Index, 2> share_of(Index count, Index n, Index parts) {
  return {count * n / parts, count * (n + 1) / parts};
}

constexpr Box intersect(const Box& a, const Box& b) {
  Box common;
  for (int axis = 0; axis < 3; ++axis) {
    common.lower[axis] = std::max(a.lower[axis], b.lower[axis]);
    common.upper[axis] = std::max(common.lower[axis], std::min(a.upper[axis], b.upper[axis]));
  }
  return common;
}

/// The smallest box that has both.
constexpr Box hull(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.lower[axis] = std::min(a.lower[axis], b.lower[axis]);
    a.upper[axis] = std::max(a.upper[axis], b.upper[axis]);
  }
  return a;
}

constexpr Index3 relative_to(const Index3& index, const Index3& origin) {
  return {index[0] - origin[0], index[1] - origin[1], index[2] - origin[2]};
}
constexpr Box relative_to(const Box& box, const Index3& origin) {
  return {relative_to(box.lower, origin), relative_to(box.upper, origin)};
}

constexpr Box grown(Box box, const Index3& layers) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lower[axis] -= layers[axis];
    box.upper[axis] += layers[axis];
  }
  return box;
}

/// `box` with another range on one axis.
constexpr Box with_range(Box box, int axis, Index lower, Index upper) {
  box.lower[axis] = lower;
  box.upper[axis] = upper;
  return box;
}

/// The parts of `box` that make it up together with `hole`, which lies within it. Most of their
/// points are in whole rows. Any of them may be empty.
constexpr std::array<Box, 6> around(const Box& hole, Box box) {
  std::array<Box, 6> parts;
  std::size_t filled = 0;
  for (int axis = 2; axis >= 0; --axis) {
    parts[filled++] = with_range(box, axis, box.lower[axis], hole.lower[axis]);
    parts[filled++] = with_range(box, axis, hole.upper[axis], box.upper[axis]);
    box = with_range(box, axis, hole.lower[axis], hole.upper[axis]);
  }
  return parts;
}

/// A box cut into pieces of one size, numbered with x fastest.
class Pieces {
 public:
  constexpr Pieces(const Box& box, const Index3& size) : box_(box) {
    for (int axis = 0; axis < 3; ++axis) {
      size_[axis] = std::max<Index>(size[axis], 1);
      counts_[axis] = ceil_div(box.extent(axis), size_[axis]);
    }
  }

  /// Pieces of at most `points`: whole planes where they fit, else whole rows where those do.
  static constexpr Pieces of_at_most(const Box& box, Index points) {
    const Index row = std::max<Index>(box.extent(0), 1);
    const Index plane = std::max<Index>(row * box.extent(1), 1);
    return {box, {points, points / row, points / plane}};
  }

  [[nodiscard]] constexpr Index count() const { return counts_[0] * counts_[1] * counts_[2]; }

  /// Empty from `count()` on, for a rank that has fewer pieces than others in a collective loop.
  constexpr Box operator[](Index n) const {
    if (n >= count()) return {box_.lower, box_.lower};
    Box piece;
    for (int axis = 0; axis < 3; ++axis) {
      piece.lower[axis] = box_.lower[axis] + n % counts_[axis] * size_[axis];
      piece.upper[axis] = std::min(piece.lower[axis] + size_[axis], box_.upper[axis]);
      n /= counts_[axis];
    }
    return piece;
  }

 private:
  Box box_;
  Index3 size_{};
  Index3 counts_{};
};

}  // namespace halocart::detail
