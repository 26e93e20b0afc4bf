// Conjugate gradients for (shift - laplacian) u = -f. Products are means by volume.

#include <cmath>

#include <halocart/solver/poisson.hpp>
#include <halocart/stencil/apply.hpp>

#include "field/walls.hpp"
#include "solver/level.hpp"
#include "solver/wall_values.hpp"

namespace halocart {
namespace detail {

struct SolverState {
  explicit SolverState(const Grid& grid) : finest(grid, 0), direction(grid, "solver direction") {}

  Level finest;
  Field<double> direction;
  std::optional<FixedWalls> walls;  ///< those that the levels are set up for
};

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
  WallTerm(const Grid& grid, const FixedWalls& walls, int axis, double level)
      : first(grid.periodic()[axis] ? -1 : 0),
        last(grid.periodic()[axis] ? -1 : grid.cells()[axis] - 1),
        lower_sign(walls[axis][0] ? -1 : 1),
        upper_sign(walls[axis][1] ? -1 : 1),
        lower_offset(walls[axis][0] ? 2 * level : 0),
        upper_offset(walls[axis][1] ? 2 * level : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Laplacian::Along& a, Index i, double below,
                                                double value, double above) const {
    return (i == first ? 1 : 0) * a.lower[i] * (lower_sign * value - below + lower_offset) +
           (i == last ? 1 : 0) * a.upper[i] * (upper_sign * value - above + upper_offset);
  }
  Index first, last;
  double lower_sign, upper_sign;
  double lower_offset, upper_offset;
};

struct Start {
  double residual;  ///< of the guess
  double of_level;
};

/// The terms of those walls only that are not `fixed`.
std::array<WallTerm, 3> neumann_fluxes(const Grid& grid, const FixedWalls& fixed) {
  std::array fluxes{WallTerm(grid, {}, 0, 0), WallTerm(grid, {}, 1, 0), WallTerm(grid, {}, 2, 0)};
  for (int axis = 0; axis < 3; ++axis) {
    if (fixed[axis][0]) fluxes[axis].first = -1;
    if (fixed[axis][1]) fluxes[axis].last = -1;
  }
  return fluxes;
}

/// The means of what drives the equation where no wall fixes `u`: `f`, less the flux through the
/// walls.
struct Balance {
  double net;
  double gross;  ///< with all parts counted as positive
};

/// `added` counts as a part of `f`.
Balance balance_of(const Laplacian& a, const std::array<WallTerm, 3>& fluxes, double added,
                   const Field<double>& u, const Field<double>& f) {
  const Share share(u.grid());
  const WallTerm x = fluxes[0];
  const WallTerm y = fluxes[1];
  const WallTerm z = fluxes[2];
  Balance balance{};
  reduce(
      "halocart balance", read(u, star(1)), read(f), position(), sum_into(balance.net),
      sum_into(balance.gross),
      KOKKOS_LAMBDA(In<double> v, In<double> given, Position p, Out<double> net,
                    Out<double> gross) {
        const double along_x = x(a.x, p.i, v(-1, 0, 0), v(), v(1, 0, 0));
        const double along_y = y(a.y, p.j, v(0, -1, 0), v(), v(0, 1, 0));
        const double along_z = z(a.z, p.k, v(0, 0, -1), v(), v(0, 0, 1));
        net() = (given() + added + along_x + along_y + along_z) * share(p);
        gross() =
            (fabs(given() + added) + fabs(along_x) + fabs(along_y) + fabs(along_z)) * share(p);
      });
  return balance;
}

/// For walls of which none is Dirichlet. Throws Error where the equation has no solution.
double mean_of_solution(const Laplacian& a, const Field<double>& u, const Field<double>& f,
                        const SolveOptions& options) {
  if (options.shift == 0 && options.remove_imbalance) return 0;
  const auto [net, gross] = balance_of(a, neumann_fluxes(u.grid(), {}), 0, u, f);
  if (options.shift > 0) return 0 - net / options.shift;
  if (std::abs(net) > std::max(tolerated_imbalance * gross, options.absolute_tolerance)) {
    fail("cannot solve for '", u.name(),
         "': with no Dirichlet wall and no shift, the integral of '", f.name(),
         "' must equal the flux through the walls, but its mean is off by ", net,
         "; set a dirichlet wall, or pass {.remove_imbalance = true} to take that constant off '",
         f.name(), "'");
  }
  return 0;
}

Start first_residual(const Laplacian& a, const FixedWalls& walls, double level, double shift,
                     const Field<double>& u, const Field<double>& f,
                     const Field<double>& residual) {
  const Share share(u.grid());
  const WallTerm x(u.grid(), walls, 0, level);
  const WallTerm y(u.grid(), walls, 1, level);
  const WallTerm z(u.grid(), walls, 2, level);
  Start squares{};
  reduce(
      "halocart first residual", read(u, star(1)), read(f), write(residual), position(),
      sum_into(squares.residual), sum_into(squares.of_level),
      KOKKOS_LAMBDA(In<double> v, In<double> given, Out<double> r, Position p, Out<double> rr,
                    Out<double> bb) {
        const double b = given() + shift * level + x(a.x, p.i, v(-1, 0, 0), v(), v(1, 0, 0)) +
                         y(a.y, p.j, v(0, -1, 0), v(), v(0, 1, 0)) +
                         z(a.z, p.k, v(0, 0, -1), v(), v(0, 0, 1));
        const double left = -given() - a(v, p);
        r() = left;
        rr() = left * left * share(p);
        bb() = b * b * share(p);
      });
  return {std::sqrt(squares.residual), std::sqrt(squares.of_level)};
}

/// The size of the equation's terms inside the domain: f, the fluxes through Neumann walls, and the
/// curvature that the spread of the wall values would have over the domain's length.
double inner_scale(const Laplacian& a, const WallValues& fixed, double shift,
                   const FixedWalls& walls, const Field<double>& u, const Field<double>& f) {
  double curvature = shift;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = u.grid().upper()[axis] - u.grid().lower()[axis];
    if (walls[axis][0] || walls[axis][1]) curvature += 1 / (length * length);
  }
  return balance_of(a, neumann_fluxes(u.grid(), walls), shift * fixed.middle, u, f).gross +
         fixed.spread * curvature;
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
double take_image(const Laplacian& a, const Field<double>& direction, const Field<double>& image) {
  const Share share(direction.grid());
  double total = 0;
  reduce(
      "halocart operator", read(direction, star(1)), write(image), position(), sum_into(total),
      KOKKOS_LAMBDA(In<double> d, Out<double> out, Position p, Out<double> term) {
        const double value = a(d, p);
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
                            options.remove_imbalance);
  if (u == f) fail("the solver needs two fields, but got '", u.name(), "' twice");
  for (const AnyField& field : {u, f}) {
    if (field.grid() != grid)
      fail("field '", field.name(), "' is not on the grid that the solver was made for");
    if (field.location() != Location::cell || field.components() != 1) {
      fail("the solver needs one component at cell centres, but field '", field.name(), "' has ",
           field.components(), " at ", name_of(field.location()));
    }
  }
  for (const auto& [name, value] :
       {std::pair("shift", options.shift), std::pair("tolerance", options.tolerance),
        std::pair("absolute_tolerance", options.absolute_tolerance)}) {
    if (!std::isfinite(value) || value < 0)
      fail("the solver's ", name, " must be finite and 0 or more, but is ", value);
  }
}

FixedWalls walls_of(const Field<double>& u) {
  FixedWalls walls{};
  for (int wall = 0; wall < 6; ++wall) {
    if (u.grid().periodic()[wall / 2]) continue;
    const WallKind kind = state_of(u).walls->conditions[0][wall / 2][wall % 2].kind;
    if (kind != WallKind::dirichlet && kind != WallKind::neumann) {
      fail("the solver needs dirichlet or neumann on every wall, but field '", u.name(),
           "' has neither at the ", wall % 2 == 0 ? "lower " : "upper ", axis_names[wall / 2],
           " wall");
    }
    walls[wall / 2][wall % 2] = kind == WallKind::dirichlet;
  }
  return walls;
}

Convergence iterate(SolverState& state, const FixedWalls& walls, const Field<double>& u,
                    const Field<double>& f, const SolveOptions& options) {
  Level& level = state.finest;
  const Field<double>& residual = level.rhs;
  const Laplacian a = level.laplacian(options.shift);
  const bool singular = options.shift == 0 && walls == FixedWalls{};
  // Progress is measured against the residual of a constant near the solution. That one moves with
  // the solution when a constant is added to it, so the number of iterations does not.
  const std::optional<WallValues> fixed = range_of_wall_values(state_of(u));
  const double constant = fixed ? fixed->middle : mean_of_solution(a, u, f, options);

  // A large part of the guess that is not in the solution would leave its rounding errors there.
  if (singular) subtract(u, mean_of(u));
  Start start = first_residual(a, walls, constant, options.shift, u, f, residual);
  if (!std::isfinite(start.residual) || !std::isfinite(start.of_level)) {
    fail("cannot solve for '", u.name(), "': it, its walls or '", f.name(),
         "' hold NaN, or numbers whose squares are infinite");
  }
  if (start.residual > start.of_level || start.of_level == 0) {
    u.fill(constant);
    start = first_residual(a, walls, constant, options.shift, u, f, residual);
  }
  if (start.of_level == 0) return {};
  if (fixed && fixed->spread > 0)
    start.of_level = std::min(
        start.of_level, most_wall_weight * inner_scale(a, *fixed, options.shift, walls, u, f));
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
    if (result.residual <= goal) break;
    if (result.iterations >= options.max_iterations || !std::isfinite(result.residual)) {
      fail("the solver for '", u.name(), "' has not converged after ", result.iterations,
           " iterations: the relative residual is ", result.relative_residual, ", and should be ",
           goal / start.of_level, "; raise max_iterations or the tolerance");
    }
    level.cycle(options.shift);
    const double alignment = product(residual, level.solution);
    if (result.iterations == 0) {
      swap_values(state.direction, level.solution);
    } else {
      turn(state.direction, level.solution, alignment / last_alignment);
    }
    last_alignment = alignment;
    const double length = alignment / take_image(a, state.direction, level.scratch);
    result.residual = take_step(length, state.direction, level.scratch, u, residual);
  }
  if (singular) subtract(u, mean_of(u));
  return result;
}

}  // namespace
}  // namespace detail

PoissonSolver::PoissonSolver(const Grid& grid)
    : state_(std::make_shared<detail::SolverState>(grid)) {}

Convergence PoissonSolver::solve(const Field<double>& u, const Field<double>& f,
                                 const SolveOptions& options) const {
  const detail::ProfiledRegion region("halocart solver");
  detail::validate(state_->direction.grid(), u, f, options);
  const detail::FixedWalls walls = detail::walls_of(u);
  if (state_->walls != walls) {
    state_->finest.set_walls(walls);
    detail::set_plain_walls(state_->direction, walls);
    state_->walls = walls;
  }
  return detail::iterate(*state_, walls, u, f, options);
}

}  // namespace halocart
