#pragma once

#include <optional>

#include "field/field_state.hpp"

namespace halocart::detail {

/// Whether a wall holds a field near a value: a Dirichlet wall, or a Robin one that lets more
/// through than the domain does.
bool is_holding(const FieldState& field, int component, int wall);

/// The values that a field's walls hold it near lie within `spread` of `middle`.
struct WallValues {
  double middle = 0;
  double spread = 0;
};

/// For a field of doubles. Nothing where it has no such wall. Collective.
std::optional<WallValues> range_of_wall_values(const FieldState& field, int component = 0);

}  // namespace halocart::detail
