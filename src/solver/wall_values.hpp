#pragma once

#include <optional>

#include "field/field_state.hpp"

namespace halocart::detail {

/// The values on a field's Dirichlet walls lie within `spread` of `middle`.
struct WallValues {
  double middle = 0;
  double spread = 0;
};

/// For a field of doubles. Nothing where it has no such wall. Collective.
std::optional<WallValues> range_of_wall_values(const FieldState& field);

}  // namespace halocart::detail
