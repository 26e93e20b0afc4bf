#pragma once

// What a field's walls prescribe, on its way into a file.

#include "io/field_data.hpp"
#include "io/wall_header.hpp"

namespace halocart::detail {

/// The walls that probes would use. A snapshot leaves out those whose nearest values it leaves out.
std::vector<StoredWall> walls_to_store(const Extract& extract);

/// The points of the wall's dataset that this rank writes: those beside its own values. A constant
/// thus comes from the rank that has the first.
Box share_of_wall(const Extract& extract, const StoredWall& wall);
/// Puts a box of that share into `numbers`, in the order of the file.
void pack_wall(const Extract& extract, const StoredWall& wall, const Box& box, double* numbers);

/// Returns the checksum of what it wrote. A failed transfer aborts the job. Collective.
std::uint64_t write_wall(const Extract& extract, const StoredWall& wall, hid_t dataset,
                         const Path& path);

}  // namespace halocart::detail
