#include "solver/level.hpp"

#include <halocart/stencil/apply.hpp>

#include "solver/smoothing.hpp"

namespace halocart::detail {
namespace {

/// The Laplacian's entries along y or z, for one row of cells.
struct RowEntries {
  KOKKOS_FORCEINLINE_FUNCTION RowEntries(const Lookup<double>& table, Index n)
      : lower(table[3 * n]), upper(table[3 * n + 1]), diagonal(table[3 * n + 2]) {}
  double lower, upper, diagonal;
};

/// Adds the steps of the smoother to programs. Their kernels get the Laplacian as tables and hold
/// no address, so that several can share a pass through memory.
struct SmootherStages {
  SmootherStages(const Laplacian& a, const Index3& cells, const Field<double>& given,
                 const double* shift_at)
      : lower(a.x.lower, cells[0]),
        upper(a.x.upper, cells[0]),
        diagonal(a.x.diagonal, cells[0]),
        rhs(given),
        shift(shift_at) {
    for (Index j = 0; j < cells[1]; ++j)
      rows.insert(rows.end(), {a.y.lower[j], a.y.upper[j], a.y.diagonal[j]});
    for (Index k = 0; k < cells[2]; ++k)
      planes.insert(planes.end(), {a.z.lower[k], a.z.upper[k], a.z.diagonal[k]});
  }

  /// A Jacobi step from 0. A single cell with free walls has no equation, and gets 0.
  void relax_from_zero(Program& program, double factor, const Field<double>& next) const {
    program.apply(
        "halocart relax", read(rhs), write(next), table(diagonal, 0), table(rows), table(planes),
        position(), per_round([at = shift](std::int64_t) { return *at; }),
        KOKKOS_LAMBDA(In<double> b, Out<double> out, double own, Lookup<double> by_row,
                      Lookup<double> by_plane, Position p, double sigma) {
          const RowEntries y = RowEntries(by_row, p.j);
          const RowEntries z = RowEntries(by_plane, p.k);
          const double all = own + (y.diagonal + z.diagonal + sigma);
          out() = (all > 0 ? factor : 0) * b() / (all > 0 ? all : 1);
        });
  }

  /// A Jacobi step, or else the residual.
  template <bool Relaxes>
  void sweep(Program& program, double factor, const Field<double>& last,
             const Field<double>& next) const {
    program.apply(
        Relaxes ? "halocart relax" : "halocart residual", read(rhs), read(last, star(1)),
        write(next), table(lower, 0), table(upper, 0), table(diagonal, 0), table(rows),
        table(planes), position(), per_round([at = shift](std::int64_t) { return *at; }),
        KOKKOS_LAMBDA(In<double> b, In<double> u, Out<double> out, double below, double above,
                      double own, Lookup<double> by_row, Lookup<double> by_plane, Position p,
                      double sigma) {
          const RowEntries y = RowEntries(by_row, p.j);
          const RowEntries z = RowEntries(by_plane, p.k);
          const double residual =
              b() - Couplings{{{below, y.lower, z.lower}}, {{above, y.upper, z.upper}}, sigma}(u);
          out() = Relaxes ? u() + factor * residual / (own + (y.diagonal + z.diagonal + sigma))
                          : residual;
        });
  }

  std::span<const double> lower, upper, diagonal;
  std::vector<double> rows, planes;
  const Field<double>& rhs;
  const double* shift;
};

/// Gives the field walls of these kinds, with values of 0.
void set_plain_walls(const Field<double>& field, const FixedWalls& walls) {
  field.set_boundary(neumann(0.0));
  for (int wall = 0; wall < 6; ++wall) {
    if (walls[wall / 2][wall % 2]) field.set_boundary(dirichlet(0.0), static_cast<Wall>(wall));
  }
}

}  // namespace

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

void Level::prepare(const FixedWalls& walls, double beta) {
  const GridState& grid = state_of(rhs.grid());
  set_plain_walls(solution, walls);
  set_plain_walls(scratch, walls);
  or_abort([&] {
    tables_.fill(grid.geometry.axes, walls, beta);
    if (next_ && !merger_) transfer_.plan(grid, state_of(next_->rhs.grid()), groups_, walls);
  });
  if (next_) next_->prepare(walls, beta);
  if (merger_) return;
  const SmootherStages stages(tables_.with_shift(0, true), grid.geometry.cells(), rhs, &shift_);
  Program& before = before_.emplace(rhs.grid());
  if (!next_) return stages.relax_from_zero(before, 1, solution);
  stages.relax_from_zero(before, relaxations[0], scratch);
  stages.sweep<true>(before, relaxations[1], scratch, solution);
  stages.sweep<false>(before, 0, solution, scratch);
  Program& after = after_.emplace(rhs.grid());
  stages.sweep<true>(after, relaxations[0], solution, scratch);
  stages.sweep<true>(after, relaxations[1], scratch, solution);
}

void Level::cycle(double shift) {
  if (merger_) {
    Merger& merger = *merger_;
    merger.collect(state_of(rhs), next_ ? &state_of(next_->rhs) : nullptr);
    if (next_) next_->cycle(shift);
    return merger.deal_out(next_ ? &state_of(next_->solution) : nullptr, state_of(solution));
  }
  shift_ = shift;
  before_.value().run(1);
  if (!next_) return;
  transfer_.restrict_to(next_->rhs, scratch);
  next_->cycle(shift);
  transfer_.add_interpolated(solution, next_->solution);
  after_.value().run(1);
}

// NOLINTEND(misc-no-recursion)

}  // namespace halocart::detail
