#include <cmath>

#include <halocart/probe/point_sets.hpp>

#include "base/text.hpp"
#include "probe/limits.hpp"

namespace halocart {

std::vector<Point> points_on_line(const Point& from, const Point& to, Index count) {
  return points_on_plane(from, to, from, count, 1);
}

std::vector<Point> points_on_plane(const Point& corner, const Point& first_end,
                                   const Point& second_end, Index first_count, Index second_count) {
  if (first_count < 1 || second_count < 1 ||
      first_count > detail::max_probe_numbers / second_count) {
    detail::fail("cannot make ", first_count, " x ", second_count, " points; a set takes 1 to ",
                 detail::max_probe_numbers);
  }
  const auto fraction = [](Index n, Index count) {
    return n == 0 ? 0.0 : static_cast<double>(n) / static_cast<double>(count - 1);
  };
  std::vector<Point> points;
  points.reserve(first_count * second_count);
  for (Index second = 0; second < second_count; ++second) {
    for (Index first = 0; first < first_count; ++first) {
      Point& point = points.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        // lerp is exact at both ends, and where they are equal.
        point[axis] = std::lerp(corner[axis], first_end[axis], fraction(first, first_count)) +
                      (second_end[axis] - corner[axis]) * fraction(second, second_count);
      }
    }
  }
  return points;
}

}  // namespace halocart
