#pragma once

#include <array>
#include <numbers>

namespace halocart::detail {

/// The factors of two Jacobi steps. They make the Chebyshev polynomial for the eigenvalues from 0.3
/// to 2, and those below are left to the coarser levels. Unlike Gauss-Seidel, no order of the
/// points matters.
inline constexpr std::array relaxations = [] {
  constexpr double roughest = 0.3;
  constexpr double middle = (2 + roughest) / 2;
  constexpr double spread = (2 - roughest) / 2 / std::numbers::sqrt2;
  return std::array{1 / (middle + spread), 1 / (middle - spread)};
}();

}  // namespace halocart::detail
