// Conjugate gradients for (sigma + shift - div beta grad) u = -f. Products are means by volume.

#include <cmath>

#include <halocart/solver/poisson.hpp>
#include <halocart/stencil/apply.hpp>

#include "solver/levels.hpp"
#include "solver/wall_values.hpp"

namespace halocart {
namespace detail {
namespace {

/// The products of smaller residuals would underflow.
constexpr double negligible = 1e-120;
/// A problem that balances may miss that by some h^2 once it is discretised.
constexpr double tolerated_imbalance = 0.01;
/// Unequal wall values add 1 / h^2 times their spread to the residual beside the walls. With very
/// thin cells there, that would hide all that happens inside, so it counts for at most this many
/// times as much.
constexpr double most_wall_weight = 1000;

/// A cell's part of the domain's volume.
struct Share {
  explicit Share(const Grid& grid) {
    for (int axis = 0; axis < 3; ++axis) scale /= grid.upper()[axis] - grid.lower()[axis];
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Position& p) const {
    return p.dx * (p.dy * p.dz * scale);
  }
  double scale = 1;
};

/// What the walls' values add to the operator along one axis, where `u` is the constant `level`.
struct WallTerm {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i, double lower, double upper, double below,
                                                double value, double above) const {
    return (i == first ? 1 : 0) * lower * ((1 - lower_leak) * value - below + lower_leak * level) +
           (i == last ? 1 : 0) * upper * ((1 - upper_leak) * value - above + upper_leak * level);
  }
  Index first, last;  ///< -1 for a wall that does not count
  double lower_leak, upper_leak, level;
};

/// The residual of the constant `level`, with the opposite sign, in four parts.
struct ConstantsResidual {
  ConstantsResidual(const Field<double>& u, const WallLeaks& leaks, double constant,
                    bool with_holding_walls)
      : level(constant) {
    const Grid& grid = u.grid();
    for (int axis = 0; axis < 3; ++axis) {
      const auto counts = [&](int side) {
        return !grid.periodic()[axis] &&
               (with_holding_walls || !is_holding(state_of(u), 0, 2 * axis + side));
      };
      walls[axis] = {counts(0) ? 0 : -1, counts(1) ? grid.cells()[axis] - 1 : -1, leaks[axis][0],
                     leaks[axis][1], level};
    }
  }

  /// The ghosts of any `v` tell the walls' values.
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 4> operator()(const Couplings& a,
                                                                  const In<double>& v, double f,
                                                                  const Position& p) const {
    return {{f + a.shift * level,
             walls[0](p.i, a.lower[0], a.upper[0], v(-1, 0, 0), v(), v(1, 0, 0)),
             walls[1](p.j, a.lower[1], a.upper[1], v(0, -1, 0), v(), v(0, 1, 0)),
             walls[2](p.k, a.lower[2], a.upper[2], v(0, 0, -1), v(), v(0, 0, 1))}};
  }

  Kokkos::Array<WallTerm, 3> walls{};
  double level;
};

/// The means of what drives the equation: `f`, less the flux through the walls.
struct Balance {
  double net;
  /// With all parts counted as positive. Where a huge sigma pins the solution, f counts only for
  /// what that passes on.
  double gross;
};

template <class Operator>
Balance balance_of(const Operator& a, double shift, const ConstantsResidual& parts,
                   const Field<double>& u, const Field<double>& f) {
  const Share share(u.grid());
  Balance balance{};
  reduce(
      "halocart balance", read(u, star(1)), read(f), position(), sum_into(balance.net),
      sum_into(balance.gross),
      KOKKOS_LAMBDA(In<double> v, In<double> given, Position p, Out<double> net,
                    Out<double> gross) {
        const Couplings c = a.couplings(p);
        const Kokkos::Array<double, 4> b = parts(c, v, given(), p);
        const double around =
            c.lower[0] + c.upper[0] + c.lower[1] + c.upper[1] + c.lower[2] + c.upper[2];
        net() = (b[0] + b[1] + b[2] + b[3]) * share(p);
        gross() = (fabs(b[0]) * (around / (around + (c.shift - shift))) + fabs(b[1]) + fabs(b[2]) +
                   fabs(b[3])) *
                  share(p);
      });
  return balance;
}

/// For walls of which none holds a value: the constant whose residual has the mean 0. Throws Error
/// where the equation has no solution.
double balancing_constant(const Balance& balance, double absorption, const Field<double>& u,
                          const Field<double>& f, const SolveOptions& options) {
  if (absorption > 0) return 0 - balance.net / absorption;
  if (std::abs(balance.net) >
      std::max(tolerated_imbalance * balance.gross, options.absolute_tolerance)) {
    throw Unbalanced(
        text("cannot solve for '", u.name(),
             "': with no Dirichlet wall and no shift, the integral of '", f.name(),
             "' must equal the flux through the walls, but its mean is off by ", balance.net,
             "; set a dirichlet wall, or the option remove_imbalance to take that constant off "
             "'",
             f.name(), "'"),
        balance.net);
  }
  return 0;
}

struct Start {
  double residual;  ///< of the guess
  double of_level;
};

template <class Operator>
Start first_residual(const Operator& a, const ConstantsResidual& parts, const Field<double>& u,
                     const Field<double>& f, const Field<double>& residual) {
  const Share share(u.grid());
  Start squares{};
  reduce(
      "halocart first residual", read(u, star(1)), read(f), write(residual), position(),
      sum_into(squares.residual), sum_into(squares.of_level),
      KOKKOS_LAMBDA(In<double> v, In<double> given, Out<double> r, Position p, Out<double> rr,
                    Out<double> bb) {
        const Kokkos::Array<double, 4> terms = parts(a.couplings(p), v, given(), p);
        const double b = terms[0] + terms[1] + terms[2] + terms[3];
        const double left = -given() - a.couplings(p)(v);
        r() = left;
        rr() = left * left * share(p);
        bb() = b * b * share(p);
      });
  return {std::sqrt(squares.residual), std::sqrt(squares.of_level)};
}

/// The size of the operator for a solution that varies by 1 over the domain's length.
double curvature_of(const Grid& grid, const WallLeaks& leaks, double beta, double shift) {
  double curvature = shift;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = grid.upper()[axis] - grid.lower()[axis];
    if (leaks[axis][0] > 0 || leaks[axis][1] > 0) curvature += beta / (length * length);
  }
  return curvature;
}

double mean_of(const Field<double>& field) {
  const Share share(field.grid());
  double mean = 0;
  reduce(
      "halocart mean", read(field), position(), sum_into(mean),
      KOKKOS_LAMBDA(In<double> v, Position p, Out<double> term) { term() = v() * share(p); });
  return mean;
}

void subtract(const Field<double>& field, double constant) {
  apply("halocart subtract", update(field), KOKKOS_LAMBDA(Out<double> v) { v() -= constant; });
}

double product(const Field<double>& a, const Field<double>& b) {
  const Share share(a.grid());
  double total = 0;
  reduce(
      "halocart product", read(a), read(b), position(), sum_into(total),
      KOKKOS_LAMBDA(In<double> x, In<double> y, Position p, Out<double> term) {
        term() = x() * y() * share(p);
      });
  return total;
}

void turn(const Field<double>& direction, const Field<double>& toward, double kept) {
  apply(
      "halocart direction", update(direction), read(toward),
      KOKKOS_LAMBDA(Out<double> d, In<double> z) { d() = z() + kept * d(); });
}

/// Returns the product of the direction and its image.
template <class Operator>
double take_image(const Operator& a, const Field<double>& direction, const Field<double>& image) {
  const Share share(direction.grid());
  double total = 0;
  reduce(
      "halocart operator", read(direction, star(1)), write(image), position(), sum_into(total),
      KOKKOS_LAMBDA(In<double> d, Out<double> out, Position p, Out<double> term) {
        const double value = a.couplings(p)(d);
        out() = value;
        term() = d() * value * share(p);
      });
  return total;
}

/// Returns the new residual's size.
double take_step(double length, const Field<double>& direction, const Field<double>& image,
                 const Field<double>& u, const Field<double>& residual) {
  const Share share(u.grid());
  double squares = 0;
  reduce(
      "halocart step", read(direction), read(image), update(u), update(residual), position(),
      sum_into(squares),
      KOKKOS_LAMBDA(In<double> d, In<double> ad, Out<double> v, Out<double> r, Position p,
                    Out<double> term) {
        const double left = r() - length * ad();
        v() += length * d();
        r() = left;
        term() = left * left * share(p);
      });
  return std::sqrt(squares);
}

void validate(const Grid& grid, const Field<double>& u, const Field<double>& f,
              const SolveOptions& options) {
  state_of(grid).check_call("solve", u.name(), f.name(), options.shift, options.tolerance,
                            options.absolute_tolerance, options.max_iterations,
                            options.min_iterations, options.remove_imbalance, options.beta.index(),
                            options.sigma.has_value());
  if (u == f) fail("the solver needs two fields, but got '", u.name(), "' twice");
  for (const AnyField& field : {u, f}) {
    if (field.grid() != grid)
      fail("field '", field.name(), "' is not on the grid that the solver was made for");
    if (field.location() != Location::cell || field.components() != 1) {
      fail("the solver needs one component at cell centres, but field '", field.name(), "' has ",
           field.components(), " at ", name_of(field.location()));
    }
  }
  for (const auto& [name, value] : {std::pair("tolerance", options.tolerance),
                                    std::pair("absolute_tolerance", options.absolute_tolerance)}) {
    if (!std::isfinite(value) || value < 0)
      fail("the solver's ", name, " must be finite and 0 or more, but is ", value);
  }
}

/// `absorption` is the mean of what `a` makes of the constant 1, if no wall holds a value.
template <class Operator>
Convergence iterate(Levels& levels, const Operator& a, double least_beta, double absorption,
                    const Field<double>& u, const Field<double>& f, const SolveOptions& options) {
  const Field<double>& residual = levels.rhs();
  const Field<double>& direction = levels.direction();
  const auto residual_of = [&](double constant, bool with_holding_walls = true) {
    return ConstantsResidual(u, levels.leaks, constant, with_holding_walls);
  };
  // Progress is measured against the residual of a constant near the solution. That one moves with
  // the solution when a constant is added to it, so the number of iterations does not.
  const std::optional<WallValues> fixed = range_of_wall_values(state_of(u));
  const bool singular = !fixed && absorption == 0;
  double constant = fixed ? fixed->middle : 0;
  if (!fixed && !(singular && options.remove_imbalance))
    constant = balancing_constant(balance_of(a, options.shift, residual_of(0), u, f), absorption, u,
                                  f, options);

  // A large part of the guess that is not in the solution would leave its rounding errors there.
  if (singular) subtract(u, mean_of(u));
  Start start = first_residual(a, residual_of(constant), u, f, residual);
  if (!std::isfinite(start.residual) || !std::isfinite(start.of_level)) {
    fail("cannot solve for '", u.name(), "': it, its walls or '", f.name(),
         "' hold NaN, or numbers whose squares are infinite");
  }
  if (start.residual > start.of_level || start.of_level == 0) {
    u.fill(constant);
    start = first_residual(a, residual_of(constant), u, f, residual);
  }
  if (start.of_level == 0) return {};
  if (const double spread = fixed ? fixed->spread : 0; spread > 0 || options.sigma) {
    const double inside = balance_of(a, options.shift, residual_of(constant, false), u, f).gross +
                          spread * curvature_of(u.grid(), levels.leaks, least_beta, options.shift);
    start.of_level = std::min(start.of_level, most_wall_weight * inside);
  }
  Convergence result{.residual = start.residual};
  if (singular) {
    result.imbalance = -mean_of(residual);
    subtract(residual, -result.imbalance);
    result.residual = std::sqrt(product(residual, residual));
  }
  const double goal =
      std::max({options.tolerance * start.of_level, options.absolute_tolerance, negligible});

  double last_alignment = 0;
  for (;; ++result.iterations) {
    result.relative_residual = result.residual / start.of_level;
    if (result.residual <= (result.iterations < options.min_iterations ? negligible : goal)) break;
    if (result.iterations >= std::max(options.min_iterations, options.max_iterations) ||
        !std::isfinite(result.residual)) {
      fail("the solver for '", u.name(), "' has not converged after ", result.iterations,
           " iterations: the relative residual is ", result.relative_residual, ", and should be ",
           goal / start.of_level, "; raise max_iterations or the tolerance");
    }
    levels.cycle();
    const double alignment = product(residual, levels.solution());
    if (result.iterations == 0) {
      swap_values(direction, levels.solution());
    } else {
      turn(direction, levels.solution(), alignment / last_alignment);
    }
    last_alignment = alignment;
    const double length = alignment / take_image(a, direction, levels.scratch());
    result.residual = take_step(length, direction, levels.scratch(), u, residual);
  }
  if (singular) subtract(u, mean_of(u));
  return result;
}

}  // namespace
}  // namespace detail

PoissonSolver::PoissonSolver(const Grid& grid) : levels_(std::make_shared<detail::Levels>(grid)) {}

Convergence PoissonSolver::solve(const Field<double>& u, const Field<double>& f,
                                 const SolveOptions& options) const {
  const detail::ProfiledRegion region("halocart solver");
  detail::validate(levels_->grid, u, f, options);
  detail::Levels& levels = *levels_;
  levels.prepare(u, 0, {options.beta, options.sigma, options.shift});
  if (const std::optional<detail::Medium>& medium = levels.medium)
    return detail::iterate(levels, medium->conduction(), medium->least_beta(), medium->absorption(),
                           u, f, options);
  return detail::iterate(levels, levels.uniform.value().laplacian(options.shift),
                         std::get<double>(options.beta), options.shift, u, f, options);
}

}  // namespace halocart
