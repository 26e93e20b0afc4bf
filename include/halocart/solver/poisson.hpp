#pragma once

#include <memory>

#include <halocart/base/error.hpp>
#include <halocart/solver/coefficients.hpp>

namespace halocart {

namespace detail {
class Levels;
}

struct SolveOptions {
  // As in Coefficients.
  Conductivity beta = 1.0;
  std::optional<Field<double>> sigma{};
  double shift = 0;
  /// The solve ends when the residual is at most this fraction of the one that a constant `u`
  /// leaves, or at most `absolute_tolerance`. That constant lies amid the values on the Dirichlet
  /// walls; without such walls it is the solution's mean. A residual is the root mean square by
  /// volume.
  double tolerance = 1e-10;
  double absolute_tolerance = 0;
  int max_iterations = 100;
  /// With only Neumann walls, and no sigma or shift, `f` must balance the flux through the walls.
  /// An imbalance of up to 1% is put down to the discretisation, and taken off `f`. A larger one is
  /// an Error, unless this is set.
  bool remove_imbalance = false;
  /// For short time steps, whose guess meets the tolerance and would never change.
  int min_iterations = 0;
};

struct Convergence {
  int iterations = 0;
  double residual = 0;
  double relative_residual = 0;  ///< over the one that a constant leaves; see `tolerance`
  double imbalance = 0;          ///< the constant that was taken off `f`; see `remove_imbalance`
};

/// The equation has no solution; see `remove_imbalance`.
class Unbalanced : public Error {
 public:
  Unbalanced(const std::string& message, double excess) : Error(message), imbalance(excess) {}

  double imbalance;  ///< the constant that would have to be taken off `f`
};

/// Solves div(beta grad u) - (sigma + shift) u = f at cell centres, to second order, by conjugate
/// gradients with a multigrid preconditioner. The result has the same bits on every split. It is a
/// handle: copies share their work fields.
class PoissonSolver {
 public:
  /// Collective.
  explicit PoissonSolver(const Grid& grid);

  /// `u` holds the first guess, and its walls are the equation's. Where they leave a constant free,
  /// the solution has mean 0. Throws Error where it does not converge; `u` is then the last
  /// iterate. Collective.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a failure throws, so the report may be dropped
  Convergence solve(const Field<double>& u, const Field<double>& f,
                    const SolveOptions& options = {}) const;

 private:
  std::shared_ptr<detail::Levels> levels_;
};

}  // namespace halocart
