#pragma once

// The operator div(beta grad u) - (sigma + shift) u.

#include <array>
#include <optional>
#include <variant>

#include <halocart/field/field.hpp>

namespace halocart {

/// At the locations x_face, y_face and z_face.
using FaceFields = std::array<Field<double>, 3>;

/// Finite and above 0: a number, a field at the cell centres, or one on each kind of face.
using Conductivity = std::variant<double, Field<double>, FaceFields>;

struct Coefficients {
  Conductivity beta = 1.0;
  std::optional<Field<double>> sigma{};  ///< 0 or more, at the cell centres
  double shift = 0;                      ///< 0 or more
};

/// What the solvers make of a conductivity at the cell centres: on each face, that of the two half
/// cells in series, and on a wall the cell's own. Collective.
FaceFields harmonic_means(const Field<double>& cells);

}  // namespace halocart
