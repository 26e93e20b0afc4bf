#pragma once

// For the driver and the tool. Coordinates, interpolation, and what a run needs of a Grid beyond
// its public calls.

#include <halocart/grid/grid.hpp>

#include "geometry/geometry.hpp"
#include "geometry/grid_axis.hpp"
#include "geometry/staggering.hpp"
#include "geometry/weights.hpp"
#include "internal/basics.hpp"
#include "particles/finite.hpp"
#include "probe/limits.hpp"
#include "stencil/finite.hpp"

namespace halocart::internal {

// NOLINTBEGIN(misc-unused-using-decls)
using detail::Axes, detail::GridAxis, detail::find_non_finite, detail::halo_needed,
    detail::interpolation_names, detail::layer_nearest, detail::make_axes, detail::name_of,
    detail::on_faces, detail::require_probe_limit;
// NOLINTEND(misc-unused-using-decls)

/// halocart's own communicator, on which no user's message can be in the way.
MPI_Comm own_comm(const Grid& grid);
/// Those of the grid's ranks that share this one's node.
int ranks_sharing_node(const Grid& grid);
bool is_inside(const Point& point, const Grid& grid);
void forbid_time_tiles(const Grid& grid);

/// This rank's time since the grid was made.
struct SecondsSpent {
  double halos = 0;  ///< packing, waiting and walls
  double probes = 0;
};
SecondsSpent seconds_spent(const Grid& grid);

}  // namespace halocart::internal
