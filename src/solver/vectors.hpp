#pragma once

// Lists of fields as the vectors of a Krylov method. All of it is collective.

#include <string_view>
#include <vector>

#include <halocart/field/field.hpp>

namespace halocart::detail {

using FieldVector = std::vector<Field<double>>;

/// New fields of 0, with the options and walls of `model`.
FieldVector vector_like(const FieldVector& model, std::string_view name);
/// Makes what the walls prescribe 0, and keeps their kinds.
void clear_wall_values(const FieldVector& vector);

/// y = a * x + b * y
void combine(double a, const FieldVector& x, double b, const FieldVector& y);
/// The mean of the product by volume, summed over fields and components.
double mean_product(const FieldVector& x, const FieldVector& y);

}  // namespace halocart::detail
