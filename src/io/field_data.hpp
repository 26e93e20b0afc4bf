#pragma once

// A field's values and a dataset. They move in pieces of bounded size, and every rank makes the
// same number of calls, with an empty selection where it has no piece left. All are collective. A
// failed transfer aborts the job, since the other ranks may be waiting inside it.

#include <cstdint>

#include "field/field_state.hpp"
#include "io/hdf5.hpp"

namespace halocart::detail {

std::uint64_t checksum_in_memory(const FieldState& field);
/// Reads the dataset as `field` would, and leaves the field alone.
std::uint64_t checksum_in_file(const FieldState& field, hid_t dataset);

void write_values(const FieldState& field, hid_t dataset);
void read_values(FieldState& field, hid_t dataset);

}  // namespace halocart::detail
