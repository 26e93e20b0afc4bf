// Conjugate gradients for (shift - laplacian) u = -f. Products are means by volume.

#include <cmath>

#include <halocart/solver/poisson.hpp>
#include <halocart/stencil/apply.hpp>

#include "field/walls.hpp"
#include "solver/level.hpp"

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

/// What the walls' values add to the operator along one axis.
struct WallTerm {
  WallTerm(const Grid& grid, const FixedWalls& walls, int axis)
      : first(grid.periodic()[axis] ? -1 : 0),
        last(grid.periodic()[axis] ? -1 : grid.cells()[axis] - 1),
        lower_sign(walls[axis][0] ? -1 : 1),
        upper_sign(walls[axis][1] ? -1 : 1) {}

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Laplacian::Along& a, Index i, double below,
                                                double value, double above) const {
    return (i == first ? 1 : 0) * a.lower[i] * (lower_sign * value - below) +
           (i == last ? 1 : 0) * a.upper[i] * (upper_sign * value - above);
  }
  Index first, last;
  double lower_sign, upper_sign;
};

struct Start {
  double residual;  ///< of the guess
  double of_zero;
};

Start first_residual(const Laplacian& a, const FixedWalls& walls, const Field<double>& u,
                     const Field<double>& f, const Field<double>& residual) {
  const Share share(u.grid());
  const WallTerm x(u.grid(), walls, 0);
  const WallTerm y(u.grid(), walls, 1);
  const WallTerm z(u.grid(), walls, 2);
  Start squares{};
  reduce(
      "halocart first residual", read(u, star(1)), read(f), write(residual), position(),
      sum_into(squares.residual), sum_into(squares.of_zero),
      KOKKOS_LAMBDA(In<double> v, In<double> given, Out<double> r, Position p, Out<double> rr,
                    Out<double> bb) {
        const double b = given() + x(a.x, p.i, v(-1, 0, 0), v(), v(1, 0, 0)) +
                         y(a.y, p.j, v(0, -1, 0), v(), v(0, 1, 0)) +
                         z(a.z, p.k, v(0, 0, -1), v(), v(0, 0, 1));
        const double left = -given() - a(v, p);
        r() = left;
        rr() = left * left * share(p);
        bb() = b * b * share(p);
      });
  return {std::sqrt(squares.residual), std::sqrt(squares.of_zero)};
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
                            options.absolute_tolerance, options.max_iterations);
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

  // A large part of the guess that is not in the solution would leave its rounding errors there.
  if (singular) subtract(u, mean_of(u));
  Start start = first_residual(a, walls, u, f, residual);
  if (!std::isfinite(start.residual) || !std::isfinite(start.of_zero)) {
    fail("cannot solve for '", u.name(), "': it, its walls or '", f.name(),
         "' hold NaN, or numbers whose squares are infinite");
  }
  if (start.residual > start.of_zero || start.of_zero == 0) {
    u.fill(0.0);
    start = first_residual(a, walls, u, f, residual);
  }
  if (start.of_zero == 0) return {};
  Convergence result{.residual = start.residual};
  if (singular) {
    result.imbalance = -mean_of(residual);
    subtract(residual, -result.imbalance);
    result.residual = std::sqrt(product(residual, residual));
  }
  const double goal =
      std::max({options.tolerance * start.of_zero, options.absolute_tolerance, negligible});

  double last_alignment = 0;
  for (;; ++result.iterations) {
    result.relative_residual = result.residual / start.of_zero;
    if (result.residual <= goal) break;
    if (result.iterations >= options.max_iterations || !std::isfinite(result.residual)) {
      fail("the solver for '", u.name(), "' has not converged after ", result.iterations,
           " iterations: the relative residual is ", result.relative_residual, ", and should be ",
           goal / start.of_zero, "; raise max_iterations or the tolerance");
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
