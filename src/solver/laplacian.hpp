#pragma once

// The operator shift - beta * laplacian on one level, which is positive.

#include <halocart/geometry/position.hpp>
#include <halocart/stencil/accessors.hpp>

#include "base/buffer.hpp"
#include "solver/coarsening.hpp"

namespace halocart::detail {

/// By axis and side: the ghost beyond a wall of value 0 is its mirror image times 1 minus this. So
/// it is 2 for a Dirichlet wall, 0 for a Neumann one or a periodic axis, and between them for a
/// Robin one.
using WallLeaks = std::array<std::array<double, 2>, 3>;

/// An operator's row for one cell: the factors of its differences to the neighbours, and of its
/// value.
struct Couplings {
  Kokkos::Array<double, 3> lower, upper;
  double shift;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const In<double>& u) const {
    const double c = u();
    return shift * c + (lower[0] * (c - u(-1, 0, 0)) + upper[0] * (c - u(1, 0, 0))) +
           ((lower[1] * (c - u(0, -1, 0)) + upper[1] * (c - u(0, 1, 0))) +
            (lower[2] * (c - u(0, 0, -1)) + upper[2] * (c - u(0, 0, 1))));
  }
};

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

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Couplings couplings(const Position& p) const {
    return {{{x.lower[p.i], y.lower[p.j], z.lower[p.k]}},
            {{x.upper[p.i], y.upper[p.j], z.upper[p.k]}},
            shift};
  }
};

/// Holds the coefficients of a Laplacian.
class LaplacianTables {
 public:
  void fill(const Axes& axes, const FixedWalls& walls, double beta);
  [[nodiscard]] Laplacian with_shift(double shift, bool for_host = false) const;

 private:
  std::array<Table<double>, 3> tables_;  ///< three runs of one length each
};

}  // namespace halocart::detail
