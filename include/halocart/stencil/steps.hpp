#pragma once

// What an accessor holds beside its pointer: how to reach the neighbours.

#include <halocart/base/box.hpp>
#include <halocart/base/build.hpp>

namespace halocart::detail {

/// How to get from a value to its neighbours. The step along x is 1.
struct Steps {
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
