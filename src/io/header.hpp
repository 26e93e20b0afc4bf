#pragma once

// All of a file but the fields' values. One process reads and writes it, so that a failure here
// cannot leave ranks waiting inside HDF5.

#include <halocart/io/checkpoint.hpp>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// Makes the file, with disk space reserved for the values, which are yet to be written.
void write_header(const Path& path, const FileInfo& info);

/// Throws Error where the file is missing, foreign, newer or damaged.
FileInfo read_header(const Path& path);

/// (z, y, x), or (z, y, x, components) where there are several.
h5::Dimensions dataset_shape(const Index3& values, int components);

}  // namespace halocart::detail
