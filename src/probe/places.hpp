#pragma once

// Finds the sources or probes in one tile, among all those of a block.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// A local index, and what belongs to it.
struct Place {
  std::int32_t i, j, k;
  Index number;

  [[nodiscard]] std::pair<Index, Index> row() const { return {k, j}; }
};

/// Calls `visit` with the position in the list of each place in `box`. The list is sorted by row.
template <class Visit>
void for_each_within(std::span<const Place> places, const Box& box, const Visit& visit) {
  if (places.empty() || box.empty()) return;
  const Index last = std::min<Index>(box.upper[2] - 1, places.back().k);
  auto place = places.begin();
  for (Index k = std::max<Index>(box.lower[2], places.front().k); k <= last; ++k) {
    place =
        std::ranges::lower_bound(place, places.end(), std::pair(k, box.lower[1]), {}, &Place::row);
    for (; place != places.end() && place->row() < std::pair(k, box.upper[1]); ++place) {
      if (place->i >= box.lower[0] && place->i < box.upper[0]) visit(place - places.begin());
    }
  }
}

}  // namespace halocart::detail
