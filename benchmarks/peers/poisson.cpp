// The Poisson solver against hypre's conjugate gradients, on the same matrix and right side, to the
// same residual, with the set-up of both. hypre's preconditioners are PFMG in four forms, and
// BoomerAMG.
//
//   mpiexec -n 2 peer-poisson [cells along an axis] [rounds]

#include <HYPRE_struct_ls.h>

#include "../materials.hpp"
#include "../measure.hpp"
#include "hypre_amg.hpp"

namespace {

using namespace benchmark;

constexpr double tolerance = 1e-8;

constexpr int most_iterations = 100;

struct Smoother {
  const char* name;
  int kind, sweeps, coarse_operator, skip;
};

/// Minus the operator, with Dirichlet walls.
class HypreProblem {
 public:
  HypreProblem(const hc::Field<double>& f, const peers::Rows& rows) : values_(f.block().count()) {
    const hc::Box block = f.block();
    for (int axis = 0; axis < 3; ++axis) {
      lower_[axis] = static_cast<int>(block.lower[axis]);
      upper_[axis] = static_cast<int>(block.upper[axis] - 1);
    }
    HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid_);
    HYPRE_StructGridSetExtents(grid_, lower_.data(), upper_.data());
    HYPRE_StructGridAssemble(grid_);
    make_matrix(block, rows);
    for (HYPRE_StructVector* vector : {&rhs_, &solution_}) {
      HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_, vector);
      HYPRE_StructVectorInitialize(*vector);
    }
    f.copy_to(values_.data());
    for (double& value : values_) value = -value;
    HYPRE_StructVectorSetBoxValues(rhs_, lower_.data(), upper_.data(), values_.data());
    HYPRE_StructVectorAssemble(rhs_);
    HYPRE_StructVectorAssemble(solution_);
  }

  HypreProblem(const HypreProblem&) = delete;
  HypreProblem& operator=(const HypreProblem&) = delete;
  ~HypreProblem() {
    for (HYPRE_StructVector vector : {rhs_, solution_}) HYPRE_StructVectorDestroy(vector);
    HYPRE_StructMatrixDestroy(matrix_);
    HYPRE_StructStencilDestroy(stencil_);
    HYPRE_StructGridDestroy(grid_);
  }

  /// Returns the iterations, or the most allowed if it has broken down.
  [[nodiscard]] int solve(const Smoother& smoother) const {
    HYPRE_StructSolver pcg = nullptr;
    HYPRE_StructSolver pfmg = nullptr;
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
    HYPRE_StructPCGSetTol(pcg, tolerance);
    HYPRE_StructPCGSetMaxIter(pcg, most_iterations);
    HYPRE_StructPCGSetTwoNorm(pcg, 1);
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg);
    HYPRE_StructPFMGSetMaxIter(pfmg, 1);
    HYPRE_StructPFMGSetTol(pfmg, 0);
    HYPRE_StructPFMGSetZeroGuess(pfmg);
    HYPRE_StructPFMGSetRelaxType(pfmg, smoother.kind);
    HYPRE_StructPFMGSetNumPreRelax(pfmg, smoother.sweeps);
    HYPRE_StructPFMGSetNumPostRelax(pfmg, smoother.sweeps);
    HYPRE_StructPFMGSetRAPType(pfmg, smoother.coarse_operator);
    HYPRE_StructPFMGSetSkipRelax(pfmg, smoother.skip);
    HYPRE_StructPCGSetPrecond(pcg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg);
    HYPRE_StructPCGSetup(pcg, matrix_, rhs_, solution_);
    HYPRE_StructVectorSetConstantValues(solution_, 0);
    HYPRE_StructPCGSolve(pcg, matrix_, rhs_, solution_);
    int iterations = 0;
    HYPRE_StructPCGGetNumIterations(pcg, &iterations);
    double residual = 0;
    HYPRE_StructPCGGetFinalRelativeResidualNorm(pcg, &residual);
    HYPRE_StructPFMGDestroy(pfmg);
    HYPRE_StructPCGDestroy(pcg);
    return residual <= tolerance ? iterations : most_iterations;
  }

 private:
  /// Stored as symmetric, which saves hypre three of seven coefficients.
  void make_matrix(const hc::Box& block, const peers::Rows& rows) {
    HYPRE_StructStencilCreate(3, 4, &stencil_);
    for (int entry = 0; entry < 4; ++entry) {
      std::array<int, 3> offset{};
      if (entry > 0) offset[entry - 1] = -1;
      HYPRE_StructStencilSetElement(stencil_, entry, offset.data());
    }
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_, stencil_, &matrix_);
    HYPRE_StructMatrixSetSymmetric(matrix_, 1);
    HYPRE_StructMatrixInitialize(matrix_);
    for (int entry = 0; entry < 4; ++entry) {
      double* value = values_.data();
      hc::detail::loop_over(block, [&](hc::Index i, hc::Index j, hc::Index k) {
        *value++ = rows.entry({i, j, k}, entry == 0 ? -1 : 2 * (entry - 1));
      });
      HYPRE_StructMatrixSetBoxValues(matrix_, lower_.data(), upper_.data(), 1, &entry,
                                     values_.data());
    }
    HYPRE_StructMatrixAssemble(matrix_);
  }

  std::array<int, 3> lower_{}, upper_{};
  std::vector<double> values_;
  HYPRE_StructGrid grid_ = nullptr;
  HYPRE_StructStencil stencil_ = nullptr;
  HYPRE_StructMatrix matrix_ = nullptr;
  HYPRE_StructVector rhs_ = nullptr, solution_ = nullptr;
};

/// A contrast of 1 is the constant case, and 0 the smooth one. Returns whether the solutions agree.
bool compare(const hc::Grid& grid, double contrast, int rounds) {
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> f(grid, "f");
  const hc::Field<double> beta(grid, "beta");
  u.set_boundary(hc::dirichlet(0.0));
  f.fill(1);
  contrast == 0 ? fill_smooth(beta) : fill_spheres(beta, contrast);
  hc::exchange_halos(beta);
  const peers::Rows rows(beta);
  const HypreProblem structured(f, rows);
  const peers::HypreAmg algebraic(rows);

  std::vector<int> iterations;
  std::vector<Contender> contenders;
  // One that does not converge, or is far behind, runs only once.
  double best = HUGE_VAL;
  const auto enter = [&](const char* name, const std::function<int()>& solve) {
    int count = 0;
    const double seconds = seconds_of([&] { count = solve(); });
    if (grid.rank() == 0)
      std::printf("  first run: %-30s %3d iterations %8.3f s\n", name, count, seconds);
    bool is_out = count >= most_iterations || seconds > 1.5 * best;
    MPI_Bcast(&is_out, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
    if (is_out) return;
    if (!contenders.empty()) best = std::min(best, seconds);
    iterations.push_back(count);
    contenders.push_back({name, [solve] { solve(); }});
  };
  if (grid.rank() == 0) std::printf("contrast %g\n", contrast);
  enter("halocart", [&] {
    u.fill(0.0);
    return hc::PoissonSolver(grid)
        .solve(u, f, {.beta = contrast == 1 ? hc::Conductivity(1.0) : beta, .tolerance = tolerance})
        .iterations;
  });
  for (const Smoother& smoother :
       {Smoother{"PFMG, red-black", 2, 1, 1, 1}, Smoother{"PFMG, red-black twice", 2, 2, 1, 1},
        Smoother{"PFMG, Jacobi, 7-point levels", 1, 1, 1, 1},
        Smoother{"PFMG, its defaults", 1, 1, 0, 1}})
    enter(smoother.name, [&, smoother] { return structured.solve(smoother); });
  enter("BoomerAMG", [&] { return algebraic.solve(tolerance, most_iterations); });
  alternate(contenders, rounds);
  const double difference = std::abs(algebraic.sum_of_solution() / hc::sum(u) - 1);
  for (std::size_t c = 0; c < contenders.size() && grid.rank() == 0; ++c) {
    const std::vector<double> slower = ratios(contenders[c], contenders[0]);
    std::printf("  %-30s %3d iterations %8.3f s  %5.2fx (%.2f to %.2f)\n",
                contenders[c].name.c_str(), iterations[c], median(contenders[c].seconds),
                median(slower), quantile(slower, 0), quantile(slower, 1));
  }
  return difference < 1e-7;
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  HYPRE_Init();
  const hc::Index n = argument(argc, argv, 1, 128);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}, .ranks = {1, 1, 0}});
  bool agree = true;
  for (const double contrast : {1.0, 0.0, 1e4, 1e-4})
    agree &= compare(grid, contrast, static_cast<int>(argument(argc, argv, 2, 5)));
  HYPRE_Finalize();
  if (!agree && grid.rank() == 0) std::puts("The solutions differ.");
  return agree ? 0 : 1;
}
