#pragma once

// What a file says of the walls, so that probes give the same values on it as in the run. A restart
// does not use it: the program sets its walls again.

#include <vector>

#include <halocart/io/checkpoint.hpp>

#include "geometry/wall_weights.hpp"

namespace halocart::detail {

/// One wall of one field.
struct StoredWall {
  std::string field;
  int wall;                              ///< 2 * axis + side
  std::vector<Prescription> prescribed;  ///< by component
  /// Its dataset, by its path. That is one layer thick, and for constants it has one point.
  FieldInfo values;
};

}  // namespace halocart::detail
