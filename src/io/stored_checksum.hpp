#pragma once

// The checksum of a field's values as a file holds them: x fastest, and components together.

#include <halocart/io/checkpoint.hpp>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// Reads the values in `box`, in the field's own type. A failure is a DamagedFile.
void read_stored_box(const Path& path, hid_t dataset, const FieldInfo& field, const Box& box,
                     void* values);

/// What the values in `box`, without gaps in host memory, add to the checksum.
std::uint64_t checksum_of_box(const FieldInfo& field, const Box& box, const std::byte* values);

/// The numbers that are NaN or infinite, at so many such points.
Index non_finite_among(const FieldInfo& field, Index points, const std::byte* values);

/// The ranks each read a share of the dataset, in pieces of `piece_bytes`. Throws DamagedFile
/// unless it has the field's checksum. Returns how many numbers are NaN or infinite. Collective.
Index verify_values(MPI_Comm comm, const Path& path, hid_t dataset, const FieldInfo& field,
                    Index piece_bytes);
/// The same by this process alone, which needs no MPI.
void verify_values(const Path& path, hid_t dataset, const FieldInfo& field, Index piece_bytes);

/// As `agree`, but a DamagedFile stays one. Collective.
void agree_on_damage(MPI_Comm comm, FunctionRef<void()> work);

}  // namespace halocart::detail
