#include "internal/grids.hpp"

#include "grid/grid_state.hpp"

namespace halocart::internal {

MPI_Comm own_comm(const Grid& grid) { return detail::state_of(grid).graph; }

int ranks_sharing_node(const Grid& grid) { return detail::size_of(detail::state_of(grid).node); }

bool is_inside(const Point& point, const Grid& grid) {
  return detail::state_of(grid).geometry.locate(point).has_value();
}

void forbid_time_tiles(const Grid& grid) { detail::state_of(grid).thresholds.time_tile[0] = 1; }

SecondsSpent seconds_spent(const Grid& grid) {
  return {detail::state_of(grid).halo_seconds, detail::state_of(grid).probe_seconds};
}

}  // namespace halocart::internal
