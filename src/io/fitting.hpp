#pragma once

// Whether a file fits a grid. Both calls throw Error with the difference, and are not collective.

#include <halocart/io/checkpoint.hpp>

#include "geometry/geometry.hpp"
#include "io/files.hpp"

namespace halocart::detail {

void require_same_faces(const FileInfo& file, const Geometry& geometry, const Path& path);
/// The same axes must be periodic too.
void require_same_grid(const FileInfo& file, const Geometry& geometry, const Path& path);

}  // namespace halocart::detail
