#pragma once

// Finds a NaN or an infinity in a field.

#include <optional>
#include <string>

#include <halocart/field/any_field.hpp>

namespace halocart::detail {

/// Says how many values of the field are NaN or infinite, and where the first is; nothing where all
/// are finite. Collective.
std::optional<std::string> find_non_finite(const AnyField& field);

}  // namespace halocart::detail
