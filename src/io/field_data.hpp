#pragma once

// A field's values and a dataset. They move in pieces of bounded size, and every rank makes the
// same number of calls, with an empty selection where it has no piece left. A failed transfer
// aborts the job, since the other ranks may be waiting inside it.

#include <cstdint>
#include <optional>

#include <halocart/io/checkpoint.hpp>

#include "base/boxes.hpp"
#include "field/field_state.hpp"
#include "io/hdf5.hpp"

namespace halocart::detail {

/// What one dataset takes from a field.
struct Extract {
  const FieldState* field;
  /// Its type may be that of a complex field's parts, and float for double.
  FieldInfo stored;
  int part = 0;       ///< 1 for the imaginary one
  int component = 0;  ///< the first that it takes
};

Extract whole_of(const AnyField& field);

/// The indices in the dataset of the values that this rank has.
Box own_share(const Extract& extract);

/// A box of a dataset in host memory, in the order of the file, and what it adds to the checksum.
struct Packed {
  std::byte* values;
  std::uint64_t checksum;
};

/// Writes this rank's pieces of a dataset, and returns the checksum of all
/// ranks' pieces. `pack` may get an empty box. Collective.
std::uint64_t write_pieces(const GridState& grid, const Pieces& pieces, const FieldInfo& stored,
                           hid_t dataset, const Path& path, FunctionRef<Packed(const Box&)> pack);

/// Returns the checksum of what it wrote to the file at `path`. Collective.
std::uint64_t write_values(const Extract& extract, hid_t dataset, const Path& path);
/// Puts this rank's share into host memory, in the order of the file. A device also sums the
/// checksum before the values leave it. Collective.
std::optional<std::uint64_t> copy_values(const Extract& extract, std::byte* to);
/// Collective.
void read_values(FieldState& field, hid_t dataset);

}  // namespace halocart::detail
