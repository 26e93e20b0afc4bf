#include "solver/level.hpp"

#include <numbers>

#include <halocart/stencil/apply.hpp>

namespace halocart::detail {
namespace {

// Two Jacobi steps make the Chebyshev polynomial for the eigenvalues from `roughest` to 2. Those
// below are left to the coarser levels. Unlike Gauss-Seidel, no order of the points matters.
constexpr double roughest = 0.3;
constexpr double middle = (2 + roughest) / 2;
constexpr double spread = (2 - roughest) / 2 / std::numbers::sqrt2;
constexpr std::array relaxations{1 / (middle + spread), 1 / (middle - spread)};

/// A Jacobi step from 0. A single cell with free walls has no equation, and gets 0.
void relax_from_zero(const Laplacian& a, double factor, const Field<double>& rhs,
                     const Field<double>& next) {
  apply(
      "halocart relax", read(rhs), write(next), position(),
      KOKKOS_LAMBDA(In<double> b, Out<double> out, Position p) {
        const double diagonal = a.diagonal(p);
        out() = (diagonal > 0 ? factor : 0) * b() / (diagonal > 0 ? diagonal : 1);
      });
}

void relax(const Laplacian& a, double factor, const Field<double>& rhs, const Field<double>& last,
           const Field<double>& next) {
  apply(
      "halocart relax", read(rhs), read(last, star(1)), write(next), position(),
      KOKKOS_LAMBDA(In<double> b, In<double> x, Out<double> out, Position p) {
        out() = x() + factor * (b() - a(x, p)) / a.diagonal(p);
      });
}

void find_residual(const Laplacian& a, const Field<double>& rhs, const Field<double>& solution,
                   const Field<double>& residual) {
  apply(
      "halocart residual", read(rhs), read(solution, star(1)), write(residual), position(),
      KOKKOS_LAMBDA(In<double> b, In<double> x, Out<double> out, Position p) {
        out() = b() - a(x, p);
      });
}

}  // namespace

void set_plain_walls(const Field<double>& field, const FixedWalls& walls) {
  field.set_boundary(neumann(0.0));
  for (int wall = 0; wall < 6; ++wall) {
    if (walls[wall / 2][wall % 2]) field.set_boundary(dirichlet(0.0), static_cast<Wall>(wall));
  }
}

// NOLINTBEGIN(misc-no-recursion): through the levels

Level::Level(const Grid& grid, int depth)
    : Level(grid, depth, merged(state_of(grid).geometry.split)) {}

Level::Level(const Grid& grid, int depth, const std::optional<Split>& fewer)
    : rhs(grid, "solver rhs", {.halo = 0}),
      solution(grid, "solver solution"),
      scratch(grid, "solver scratch", {.halo = fewer ? 1 : Transfer::halo}) {
  GridState& state = state_of(grid);
  if (fewer) {
    const std::optional<Grid>& merged_grid = merger_.emplace(state, *fewer).merged_grid();
    // The remaining ranks agree on an Error among themselves, and here the others learn of it.
    agree(state.graph, [&] {
      if (merged_grid) next_ = std::make_unique<Level>(*merged_grid, depth);
    });
  } else if (grid.cells() != Index3{1, 1, 1}) {
    groups_ = pair_up(state.geometry.axes, depth);
    next_ = std::make_unique<Level>(
        grid_of(std::make_shared<GridState>(grid.comm(), coarsened(state.geometry, groups_))),
        depth + 1);
  }
}

void Level::set_walls(const FixedWalls& walls) {
  const GridState& grid = state_of(rhs.grid());
  set_plain_walls(solution, walls);
  set_plain_walls(scratch, walls);
  or_abort([&] {
    tables_.fill(grid.geometry.axes, walls);
    if (next_ && !merger_) transfer_.plan(grid, state_of(next_->rhs.grid()), groups_, walls);
  });
  if (next_) next_->set_walls(walls);
}

void Level::cycle(double shift) {
  if (merger_) {
    Merger& merger = *merger_;
    merger.collect(state_of(rhs), next_ ? &state_of(next_->rhs) : nullptr);
    if (next_) next_->cycle(shift);
    return merger.deal_out(next_ ? &state_of(next_->solution) : nullptr, state_of(solution));
  }
  const Laplacian a = laplacian(shift);
  if (!next_) return relax_from_zero(a, 1, rhs, solution);

  relax_from_zero(a, relaxations[0], rhs, scratch);
  relax(a, relaxations[1], rhs, scratch, solution);
  find_residual(a, rhs, solution, scratch);
  transfer_.restrict_to(next_->rhs, scratch);
  next_->cycle(shift);
  transfer_.add_interpolated(solution, next_->solution);
  relax(a, relaxations[0], rhs, solution, scratch);
  relax(a, relaxations[1], rhs, scratch, solution);
}

// NOLINTEND(misc-no-recursion)

}  // namespace halocart::detail
