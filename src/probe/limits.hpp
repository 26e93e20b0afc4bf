#pragma once

// Refuses more probes than MPI can count.

#include "base/text.hpp"

namespace halocart::detail {

/// Points times the numbers at each. A number goes to at most 7 other owners, and MPI's counts and
/// displacements end at 2^31.
inline constexpr Index max_probe_numbers = 300'000'000;

inline void require_probe_limit(Index points, Index width) {
  if (width >= 1 && points <= max_probe_numbers / width) return;
  fail("probes take up to ", max_probe_numbers,
       " numbers in one call and at least 1 for each point, but got ", points, " points with ",
       width, " each");
}

}  // namespace halocart::detail
