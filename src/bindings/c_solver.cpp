// The solver works on fields of its own, so that it takes arrays of any layout and precision, and
// writes no ghost beyond their walls.

#include <halocart/solver/poisson.hpp>

#include "base/boxes.hpp"
#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"
#include "geometry/staggering.hpp"

using namespace halocart;
using namespace halocart::detail;

// NOLINTNEXTLINE(readability-identifier-naming): a C name
struct halocart_solver {
  PoissonSolver solver;
  Field<double> u, f;
  std::optional<Field<double>> beta{}, sigma{};
  std::array<std::optional<Field<double>>, 3> face_beta{};
};

namespace {

void take_values(const AnyField& from, const Field<double>& to) {
  const FieldState& source = state_of(from);
  if (from.grid() != to.grid()) fail("field '", from.name(), "' is not on the solver's grid");
  if ((from.type() != ValueType::float64 && from.type() != ValueType::float32) ||
      from.components() != 1 || from.location() != to.location()) {
    fail("the solver's ", to.name(), " needs one real component at ", name_of(to.location()),
         ", but field '", from.name(), "' has ", from.components(), " x ", info(from.type()).name,
         " at ", name_of(from.location()));
  }
  to_mirrors(from);
  if (from.type() == ValueType::float64)
    return copy_in(state_of(to), source.storage.origin, {source.layout.strides, Memory::device});
  std::vector<float> narrow(from.block().count());
  copy_out(source, narrow.data(), {});
  to.copy_from(std::vector<double>(narrow.begin(), narrow.end()).data());
}

void give_values(const Field<double>& from, const AnyField& to) {
  if (to.type() == ValueType::float64) {
    copy_in(state_of(to), from.data(), {from.strides(), Memory::device});
  } else {
    std::vector<double> wide(from.block().count());
    from.copy_to(wide.data());
    std::vector<float> narrow(wide.size());
    std::ranges::transform(wide, narrow.begin(), [](double x) { return static_cast<float>(x); });
    copy_in(state_of(to), narrow.data(), {});
  }
  from_mirrors(to);
}

/// Makes `kept` at its first use. Without `from`, its values are 1.
Field<double> coefficient(std::optional<Field<double>>& kept, const Grid& grid, const char* name,
                          Location location, const halocart_field* from) {
  if (!kept) kept.emplace(grid, name, FieldOptions{.location = location});
  from != nullptr ? take_values(*from, *kept) : kept->fill(1.0);
  return *kept;
}

SolveOptions solve_options_of(halocart_solver& solver, const halocart_solve_options& given) {
  const Grid& grid = solver.u.grid();
  std::array<bool, 3> has_faces{};
  for (int axis = 0; axis < 3; ++axis) has_faces[axis] = given.face_beta[axis] != nullptr;
  require_same_call(state_of(grid).graph, "solve",
                    checksum_of(has_faces, given.beta != nullptr, given.sigma != nullptr,
                                given.shift, given.tolerance, given.absolute_tolerance,
                                given.max_iterations, given.remove_imbalance != 0));
  SolveOptions options{.shift = given.shift,
                       .absolute_tolerance = given.absolute_tolerance,
                       .remove_imbalance = given.remove_imbalance != 0};
  if (given.tolerance != 0) options.tolerance = given.tolerance;
  if (given.max_iterations != 0) options.max_iterations = given.max_iterations;
  if (given.sigma != nullptr)
    options.sigma = coefficient(solver.sigma, grid, "sigma", Location::cell, given.sigma);
  if (given.beta != nullptr)
    options.beta = coefficient(solver.beta, grid, "beta", Location::cell, given.beta);
  if (has_faces == std::array<bool, 3>{}) return options;
  if (given.beta != nullptr)
    fail("give the solver's beta at the cell centres or on the faces, not both");
  const auto along = [&](int axis, Location location) {
    if (!has_faces[axis] && !state_of(grid).geometry.is_flat(axis))
      fail("the solver's beta is missing on the faces along ", axis_names[axis]);
    return coefficient(solver.face_beta[axis], grid, "beta", location, given.face_beta[axis]);
  };
  options.beta = FaceFields{along(0, Location::x_face), along(1, Location::y_face),
                            along(2, Location::z_face)};
  return options;
}

}  // namespace

halocart_status halocart_solver_create(const halocart_grid* grid, halocart_solver** solver) {
  return guarded([&] {
    halocart_solver*& made = result(solver);
    const Grid& on = given(grid, "grid")->grid;
    made = new halocart_solver{PoissonSolver(on), Field<double>(on, "u"), Field<double>(on, "f")};
  });
}

halocart_status halocart_solver_set_wall(halocart_solver* solver, int wall, double a, double b,
                                         double g) {
  return guarded([&] {
    const Field<double>& u = given(solver, "solver")->u;
    require_same_call(state_of(u).grid.graph, "set_wall", checksum_of(wall, a, b, g));
    if (wall < 0 || wall > HALOCART_ALL_WALLS) fail("there is no wall ", wall);
    u.set_boundary(robin(a, b, g), static_cast<Wall>(wall));
  });
}

halocart_status halocart_solver_set_wall_values(halocart_solver* solver, int wall, double a,
                                                double b, int64_t count, const double* g) {
  return guarded([&] {
    const Field<double>& u = given(solver, "solver")->u;
    const FieldState& state = state_of(u);
    require_same_call(state.grid.graph, "set_wall_values", checksum_of(wall, a, b));
    if (wall < 0 || wall >= HALOCART_ALL_WALLS) fail("values that vary need one of the six walls");
    const Box face = with_range(u.block(), wall / 2, 0, 1);
    agree(state.grid.graph, [&] {
      if (!state.layout.at_wall[wall / 2][wall % 2]) return;
      given(g, "array of values");
      if (count != face.count())
        fail("a rank has ", size_text(face.extents()), " cells beside the wall, but ", count,
             " values");
    });
    // Of the ghosts' entries in the wall's table, the solver uses none.
    const auto value_at = [&](const Position& at) {
      Index3 local = relative_to(Index3{at.i, at.j, at.k}, face.lower);
      for (int axis = 0; axis < 3; ++axis)
        local[axis] = std::clamp<Index>(local[axis], 0, face.extent(axis) - 1);
      return g[offset_of(local, dense_strides(face.extents()))];
    };
    u.set_boundary(robin(a, b, value_at), static_cast<Wall>(wall));
  });
}

halocart_status halocart_solver_solve(halocart_solver* solver, const halocart_field* u,
                                      const halocart_field* f,
                                      const halocart_solve_options* options,
                                      halocart_convergence* convergence) {
  return guarded([&] {
    const SolveOptions chosen = solve_options_of(
        *given(solver, "solver"), options != nullptr ? *options : halocart_solve_options{});
    take_values(idle(u), solver->u);
    take_values(*given(f, "field"), solver->f);
    const Convergence found = solver->solver.solve(solver->u, solver->f, chosen);
    give_values(solver->u, *u);
    exchange_all(*u);
    if (convergence != nullptr)
      *convergence = {found.iterations, found.residual, found.relative_residual, found.imbalance};
  });
}

void halocart_solver_free(halocart_solver* solver) { delete solver; }
