#pragma once

// Particles on the host. A row has the id, and then up to all other columns of a particle.

#include "grid/rows.hpp"

namespace halocart::detail {

/// Trades the rows so that each rank has an even share, and the ids rise from rank to rank. All ids
/// are below `bound`. Collective.
Rows in_order_of_ids(const GridState& grid, Rows rows, Index total, std::int64_t bound);

/// Throws Error on all ranks unless each node has so many more bytes for each of its ranks.
/// Collective.
void require_memory(const GridState& grid, Index bytes, std::string_view what);

}  // namespace halocart::detail
