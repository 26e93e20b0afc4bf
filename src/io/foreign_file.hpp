#pragma once

// Opening a dataset that another program wrote. One process does it by itself.

#include <string>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// Throws Error with the cause, and with how to convert the file where that helps.
h5::Handle open_foreign_file(const Path& path);
/// Throws Error unless the dataset has been written, and all of it can be read.
h5::Handle open_foreign_dataset(hid_t file, const Path& path, const std::string& name);

}  // namespace halocart::detail
