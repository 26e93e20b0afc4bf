#pragma once

#include <halocart/field/any_field.hpp>

namespace halocart {

/// Sets `to` from a field on another grid over the same domain, with any cells and any split. Both
/// have the same type, location and number of components, and their grids the same ranks.
///
/// The integral is kept, smooth values to second order, and no value lies beyond the old ones.
/// Between equal cells it is a copy. A field of integers takes the nearest value. Collective.
void resample(const AnyField& from, const AnyField& to);

}  // namespace halocart
