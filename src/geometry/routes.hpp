#pragma once

// Where a block's ghosts come from, and where its values go.

#include <vector>

#include "geometry/coverage.hpp"
#include "geometry/geometry.hpp"

namespace halocart::detail {

/// All boxes are in local indices: 0 is the block's first value.
struct Routes {
  /// One neighbour's `sends` and the other's `receives` list boxes of the same sizes, in one order.
  struct Neighbour {
    std::vector<Box> sends;
    std::vector<Box> receives;
  };
  /// Ghosts of the block's own values, across a periodic axis that is not divided.
  struct Copy {
    Box ghosts;
    Index3 source;
  };

  std::vector<Neighbour> neighbours;  ///< in the order of Geometry::neighbours
  std::vector<Copy> copies;
};

/// On a divided axis no width may exceed the thinnest block. Ghosts beyond walls have no route.
Routes make_routes(const Geometry& geometry, const Parts& part, Location location,
                   const Layers& ghosts);

}  // namespace halocart::detail
