#pragma once

// The operator shift - laplacian on one level, which is positive.

#include <halocart/geometry/position.hpp>
#include <halocart/stencil/accessors.hpp>

#include "base/buffer.hpp"
#include "solver/coarsening.hpp"

namespace halocart::detail {

/// For kernels. It balances the fluxes through a cell's faces, so it is symmetric in the product
/// that weighs by volume.
struct Laplacian {
  /// By global index.
  struct Along {
    const double* lower;
    const double* upper;
    const double* diagonal;
  };
  Along x, y, z;
  double shift;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const In<double>& u, const Position& p) const {
    const double c = u();
    return shift * c + (x.lower[p.i] * (c - u(-1, 0, 0)) + x.upper[p.i] * (c - u(1, 0, 0))) +
           ((y.lower[p.j] * (c - u(0, -1, 0)) + y.upper[p.j] * (c - u(0, 1, 0))) +
            (z.lower[p.k] * (c - u(0, 0, -1)) + z.upper[p.k] * (c - u(0, 0, 1))));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double diagonal(const Position& p) const {
    return x.diagonal[p.i] + (y.diagonal[p.j] + z.diagonal[p.k] + shift);
  }
};

/// Holds the coefficients of a Laplacian.
class LaplacianTables {
 public:
  void fill(const Axes& axes, const FixedWalls& walls);
  [[nodiscard]] Laplacian with_shift(double shift) const;

 private:
  std::array<Table<double>, 3> tables_;  ///< three runs of one length each
};

}  // namespace halocart::detail
