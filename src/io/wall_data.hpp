#pragma once

// What a field's walls prescribe, on its way into a file.

#include "io/field_data.hpp"
#include "io/wall_header.hpp"

namespace halocart::detail {

/// The walls that probes would use. A snapshot leaves out those whose nearest values it leaves out.
std::vector<StoredWall> walls_to_store(const Extract& extract);

/// Returns the checksum of what it wrote. A failed transfer aborts the job. Collective.
std::uint64_t write_wall(const Extract& extract, const StoredWall& wall, hid_t dataset,
                         const Path& path);

}  // namespace halocart::detail
