#pragma once

// What an accessor holds beside its pointer: how to reach the neighbours, and which it may read.

#include <halocart/base/box.hpp>
#include <halocart/base/build.hpp>

namespace halocart::detail {

/// The first access outside what an argument declared.
struct Violation {
  int found;
  int argument;
  int di, dj, dk;
  int component;
};

/// In a checked build, what an argument declared, and where to record an access outside that.
struct Guard {
#ifdef HALOCART_CHECKED
  int x_lower, y_lower, z_lower, x_upper, y_upper, z_upper;
  bool diagonals;
  int components;
  int argument;
  Violation* violation;
#endif
};

/// How to get from a value to its neighbours. The step along x is 1.
struct Steps : Guard {
  Index y, z, component;
};

/// For planes in a ring: an offset along z beyond `lowest` or `highest` comes round by `span`. In a
/// field it is all constant zeros, and costs nothing.
struct Ring {
  Index span = 0;
  int lowest = 0, highest = 0;

  [[nodiscard]] HALOCART_INLINE_EVERYWHERE Index turn(int dk) const {
    return dk == 0 ? 0 : dk < 0 ? span * Index{dk < lowest} : -span * Index{dk > highest};
  }
};

}  // namespace halocart::detail
