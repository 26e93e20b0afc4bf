#pragma once

// Host arrays in a GPU build. The field of such an array wraps a *mirror*: an array of the same
// shape on the device. Each call copies what it reads to the mirror, and what it has written back.
// For any other field, the copies do nothing.

#include "field/field_state.hpp"

namespace halocart::detail {

// As `wrap_array` and `rebind`, for an array in either memory.
std::shared_ptr<FieldState> wrap_or_mirror(const Grid& grid, const std::string& name,
                                           ValueType type, void* array, const WrapOptions& options,
                                           const std::optional<Widths>& sides = {});
void rebind_or_mirror(FieldState& field, void* array);

/// The value at a local index, in the user's array.
std::byte* host_address(const FieldState& field, const HostArray& array, const Index3& local);

// The values that a block holds.
void to_mirrors(const FieldList& fields);
void from_mirrors(const FieldList& fields);

// What an exchange sends, and what it fills.
void rims_to_mirrors(const FieldList& fields);
void ghosts_from_mirrors(const FieldList& fields, bool faces_only = false);

}  // namespace halocart::detail
