#pragma once

// The datasets of walls in a file, apart from their values.

#include "io/hdf5.hpp"
#include "io/stored_wall.hpp"

namespace halocart::detail {

/// The dataset that a wall of `field` needs.
FieldInfo wall_dataset(const FieldInfo& field, int wall, bool varies);

/// Makes the datasets, whose values are yet to be written. For one process.
void create_walls(hid_t root, const std::vector<StoredWall>& walls);
/// Throws Error where the file's account of them makes no sense. For one process.
std::vector<StoredWall> read_walls(hid_t root, const FieldInfo& field);

}  // namespace halocart::detail
