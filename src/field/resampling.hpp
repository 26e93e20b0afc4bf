#pragma once

// What `resample` does, for values from anywhere.

#include "field/field_state.hpp"

namespace halocart::detail {

/// The values that a field is resampled from.
struct OldValues {
  MPI_Comm comm;  ///< with the ranks of the field's grid, in any order
  const Axes& axes;
  Split split;  ///< of the values, not the cells, over those ranks
  /// Puts a box of this rank's block into `values`, in the field's type and without gaps. It is for
  /// the field's `component`, and may throw Error.
  FunctionRef<void(int component, const Box& box, std::byte* values)> load;
};

/// Sets one component or all. Call after_overwrite afterwards. Collective.
void resample_into(FieldState& field, int component, const OldValues& old);

}  // namespace halocart::detail
