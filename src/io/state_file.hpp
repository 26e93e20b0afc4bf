#pragma once

// What writing checkpoints and snapshots has in common. All of it is collective.

#include <vector>

#include "io/field_data.hpp"
#include "io/replacing.hpp"

namespace halocart::detail {

/// The fields' grid. Throws Error unless the ranks agree on the call, and HDF5 takes the names.
const GridState& agreed_grid(const char* call, const Path& path, const FieldList& fields);

/// Reserves, writes, syncs and reads back the file, and gives it its name only if `approve` then
/// does not throw. Returns what it holds.
FileInfo write_state(const Path& path, const GridState& grid, const char* kind,
                     const Metadata& metadata, std::vector<Extract> extracts, const Hints& hints,
                     FunctionRef<void(const WrittenFile&)> approve);

}  // namespace halocart::detail
