#pragma once

// The checksums of an HDF5 probe log: one for each dataset. Logs of version 1.0.0 have none.

#include "io/files.hpp"

namespace halocart::detail {

void seal_probe_log(const Path& path);
/// Whether the file can be opened and says that it is such a log.
bool is_probe_log(const Path& path);
/// Throws DamagedFile unless all of it can be read, and matches its checksums.
void verify_probe_log(const Path& path);

}  // namespace halocart::detail
