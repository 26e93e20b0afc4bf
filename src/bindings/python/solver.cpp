#include <halocart/solver/poisson.hpp>

#include "base/text.hpp"
#include "base/value_info.hpp"
#include "bindings/python/core.hpp"

namespace halocart::python {
namespace {

struct HeldSolver {
  explicit HeldSolver(const Grid& grid) {
    free_dropped(grid.comm());
    solver = std::make_shared<PoissonSolver>(grid);
    keep_until_all_drop(grid, solver);  // its coarse levels have grids of their own
  }

  std::shared_ptr<const PoissonSolver> solver;
};

Field<double> doubles_of(const HeldField* field) {
  if (field->doubles) return *field->doubles;
  detail::fail("the solver needs fields of float64, but '", field->any.name(), "' has ",
               detail::info(field->any.type()).name);
}

/// `beta_fields` has none, one at the cell centres, or three on the faces.
std::tuple<int, double, double, double> solve_with(
    const HeldSolver& held, const HeldField& u, const HeldField& f, double beta,
    const HeldFields& beta_fields, const HeldField* sigma, double shift, double tolerance,
    double absolute_tolerance, int max_iterations, bool remove_imbalance, int min_iterations) {
  SolveOptions options{
      beta,          {}, shift, tolerance, absolute_tolerance, max_iterations, remove_imbalance,
      min_iterations};
  if (beta_fields.size() == 1) options.beta = doubles_of(beta_fields[0]);
  if (beta_fields.size() == 3) {
    options.beta = FaceFields{doubles_of(beta_fields[0]), doubles_of(beta_fields[1]),
                              doubles_of(beta_fields[2])};
  }
  if (sigma != nullptr) options.sigma = doubles_of(sigma);
  const Convergence found = held.solver->solve(doubles_of(&u), doubles_of(&f), options);
  return {found.iterations, found.residual, found.relative_residual, found.imbalance};
}

}  // namespace

void bind_solver(nb::module_& module) {
  const nb::arg given;
  nb::class_<HeldSolver>(module, "PoissonSolver")
      .def(nb::init<const Grid&>())
      .def("solve", solve_with, given, given, given, given, nb::arg().none(), given, given, given,
           given, given, given);
}

}  // namespace halocart::python
