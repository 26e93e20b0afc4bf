#pragma once

// The finest level of the operator sigma - div(beta grad), where the coefficients vary or a wall is
// a Robin one. It stores only the coefficients and the diagonal.

#include <optional>

#include <halocart/solver/coefficients.hpp>

#include "solver/laplacian.hpp"
#include "solver/network.hpp"

namespace halocart::detail {

/// For kernels, like Laplacian.
struct Conduction {
  /// A field's values and ghosts, by global index.
  struct Values {
    const double* origin;
    Index bias, y_step, z_step;
    KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i, Index j, Index k) const {
      return origin[bias + i + j * y_step + k * z_step];
    }
  };

  Laplacian unit;  ///< for a beta of 1
  Values x, y, z, sigma;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Couplings couplings(const Position& p) const {
    const Index i = p.i;
    const Index j = p.j;
    const Index k = p.k;
    return {{{unit.x.lower[i] * x(i, j, k), unit.y.lower[j] * y(i, j, k),
              unit.z.lower[k] * z(i, j, k)}},
            {{unit.x.upper[i] * x(i + 1, j, k), unit.y.upper[j] * y(i, j + 1, k),
              unit.z.upper[k] * z(i, j, k + 1)}},
            unit.shift + sigma(i, j, k)};
  }
};

/// All calls are collective.
class Medium {
 public:
  explicit Medium(const Grid& grid);

  /// Copies the coefficients, and makes the coarse levels anew if anything differs from the last
  /// call. Throws Error where a coefficient is out of range.
  void prepare(const Coefficients& given, const WallLeaks& leaks);
  /// One W-cycle from 0, for `rhs`, into `solution`. That and `scratch` must have walls of value 0.
  void cycle();

  [[nodiscard]] Conduction conduction() const;
  [[nodiscard]] double least_beta() const { return least_beta_; }
  /// The mean by volume of what the operator makes of the constant 1.
  [[nodiscard]] double absorption() const { return absorption_; }

  Field<double> rhs, solution, scratch;

 private:
  enum class Source : std::uint8_t { nothing, number, cells, faces };

  /// Returns whether it has changed.
  bool take_beta(const Conductivity& beta);
  void make_levels();

  Grid grid_;
  FaceFields faces_;
  std::optional<Field<double>> cells_, sigma_;
  Table<double> zeros_;  ///< one row, which stands in for `sigma_`
  Field<double> inverse_diagonal_;
  LaplacianTables tables_;
  Source source_ = Source::nothing;  ///< of `faces_`
  double shift_ = 0;
  WallLeaks leaks_{};
  double least_beta_ = 0;
  double absorption_ = 0;
  std::optional<Network> network_;
  bool is_ready_ = false;  ///< `network_` fits the rest
};

}  // namespace halocart::detail
