#pragma once

// Solves linear equations whose operator you write yourself.

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <halocart/solver/poisson.hpp>

namespace halocart {

/// Sets `out` to a linear function of `in`, whose values and walls it leaves alone.
using FieldOperator = std::function<void(const Field<double>& in, const Field<double>& out)>;
/// The same for several fields.
using SystemOperator = std::function<void(const std::vector<Field<double>>& in,
                                          const std::vector<Field<double>>& out)>;

/// A preconditioner: one multigrid cycle toward the inverse of (sigma + shift) u - div(beta grad
/// u), for each component. It is a handle.
class Multigrid {
 public:
  /// For unknowns at the cell centres with the components and the kinds of wall of `like`. It
  /// copies the coefficients. Collective.
  explicit Multigrid(const Field<double>& like, const Coefficients& coefficients = {});

  /// Collective.
  void operator()(const Field<double>& in, const Field<double>& out) const;

 private:
  std::vector<std::shared_ptr<detail::Levels>> levels_;  ///< by component
};

enum class Krylov : std::uint8_t {
  bicgstab,
  /// Half the work, for an operator and preconditioners that are positive, and symmetric in the
  /// product that weighs by volume.
  conjugate_gradients,
};

struct KrylovOptions {
  Krylov method = Krylov::bicgstab;
  /// None, or one for each field, which may be empty. Each comes near the operator's inverse.
  std::vector<FieldOperator> preconditioners{};
  /// The solve ends when the residual, computed from the solution, has fallen by this factor, or is
  /// at most `absolute_tolerance`. Where rounding stops it sooner, this fraction of the residual of
  /// 0 is enough. A residual is the root mean square by volume.
  double tolerance = 1e-8;
  double absolute_tolerance = 0;
  int max_iterations = 1000;
};

/// Finds the `x` for which `a(x)` is `b`. `x` holds the first guess, and its walls are the
/// equation's. Throws Error where the method breaks down or does not converge; `x` is then the last
/// iterate. The result has the same bits on every split. Collective.
Convergence solve(const FieldOperator& a, const Field<double>& x, const Field<double>& b,
                  const KrylovOptions& options = {});
/// The same for several fields on one grid. Each `b` has the location and components of its `x`.
Convergence solve(const SystemOperator& a, const std::vector<Field<double>>& x,
                  const std::vector<Field<double>>& b, const KrylovOptions& options = {});

}  // namespace halocart
