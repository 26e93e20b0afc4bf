#pragma once

// A stored field at points that the command line gives.

#include <span>
#include <string>
#include <vector>

#include "tool/shared_work.hpp"

namespace halocart::tool {

/// From X,Y,Z. Throws Error otherwise, which names the `option`.
Point point_in(const std::string& words, const char* option);

/// Rank 0 gets the values. Without the name of an `interpolation` it is that of the file's run, or
/// else linear. Collective.
std::vector<double> sample_together(const StoredFile& file, const FieldInfo& field,
                                    std::span<const Point> points,
                                    const std::string& interpolation);

}  // namespace halocart::tool
