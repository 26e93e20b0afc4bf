#pragma once

// The group /particles of a file. One process reads and writes it.

#include <halocart/io/checkpoint.hpp>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// The dataset of one column, without a checksum.
FieldInfo column_of(const ParticlesInfo& set, const std::string& name);
/// What a column's dataset is called within its set.
inline std::string name_in_set(const FieldInfo& column) {
  return column.name.substr(column.name.rfind('/') + 1);
}

void create_particles(hid_t root, const std::vector<ParticlesInfo>& sets);
std::vector<ParticlesInfo> read_particles(hid_t root);

}  // namespace halocart::detail
