#pragma once

// Evenly spaced points, both ends included; a count of 1 gives the start. Not collective.

#include <vector>

#include <halocart/base/box.hpp>

namespace halocart {

std::vector<Point> points_on_line(const Point& from, const Point& to, Index count);

/// The parallelogram with sides from `corner` to `first_end` and to `second_end`. The first side
/// varies fastest.
std::vector<Point> points_on_plane(const Point& corner, const Point& first_end,
                                   const Point& second_end, Index first_count, Index second_count);

}  // namespace halocart
