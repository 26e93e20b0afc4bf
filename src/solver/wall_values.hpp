#pragma once

#include <optional>

#include "field/field_state.hpp"

namespace halocart::detail {

/// Halfway between the lowest and the highest value on the Dirichlet walls of a field of doubles,
/// or nothing where it has none. Collective.
std::optional<double> middle_of_wall_values(const FieldState& field);

}  // namespace halocart::detail
