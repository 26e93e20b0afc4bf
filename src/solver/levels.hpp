#pragma once

#include <optional>

#include "solver/level.hpp"
#include "solver/medium.hpp"

namespace halocart::detail {

/// The multigrid levels for the last operator, of whichever kind that needs, and the fields that a
/// cycle works on. All calls are collective.
class Levels {
 public:
  explicit Levels(const Grid& on) : grid(on) {}

  /// For an unknown with the walls of that component of `u`. Throws Error where they or the
  /// coefficients do not fit.
  void prepare(const Field<double>& u, int component, const Coefficients& coefficients);
  /// From `rhs` to `solution`, for the operator with the positive sign. It overwrites `scratch`.
  void cycle();

  [[nodiscard]] const Field<double>& rhs() const {
    return medium ? medium->rhs : uniform.value().rhs;
  }
  [[nodiscard]] const Field<double>& solution() const {
    return medium ? medium->solution : uniform.value().solution;
  }
  [[nodiscard]] const Field<double>& scratch() const {
    return medium ? medium->scratch : uniform.value().scratch;
  }
  /// One more field with the walls of `solution`, made at first use.
  const Field<double>& direction();

  Grid grid;
  // One of these is there.
  std::optional<Level> uniform;
  std::optional<Medium> medium;
  WallLeaks leaks{};

 private:
  /// By wall: the `rate` of its condition, or infinity for a Dirichlet wall.
  using Rates = std::array<double, 6>;

  void set_walls(const Field<double>& field) const;

  std::optional<Field<double>> direction_;
  Rates rates_{};
  double beta_ = 0;  ///< that `uniform` is prepared for
  double shift_ = 0;
};

}  // namespace halocart::detail
