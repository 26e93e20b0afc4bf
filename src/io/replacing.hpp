#pragma once

// When a new file must not take the place of an older one. Both calls are collective, and throw
// Error on every rank.

#include <map>

#include <halocart/io/checkpoint.hpp>

#include "grid/grid_state.hpp"
#include "io/files.hpp"

namespace halocart::detail {

/// For each dataset, by its name: how many of its numbers are NaN or infinite.
using NonFinite = std::map<std::string, Index>;

/// A file that is whole and on disk, but has not got its name yet.
struct WrittenFile {
  Path path;  ///< the name that it is to get
  FileInfo info;
  NonFinite non_finite;
};

/// Refuses to replace a sound checkpoint by one with more numbers that are not finite: the run has
/// then blown up, and that file may be the only way back.
void protect_checkpoint(const GridState& grid, const WrittenFile& written);

/// Refuses to replace a snapshot by another state of the same run: its caller has then forgotten to
/// count the steps. `again` says that this series has just written that step.
void protect_snapshot(const GridState& grid, const WrittenFile& written, bool again);

}  // namespace halocart::detail
