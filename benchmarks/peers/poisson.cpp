// The Poisson solver against hypre's conjugate gradients with PFMG, on the same matrix and right
// side, to the same residual.
//
//   mpiexec -n 2 peer-poisson [cells along an axis] [rounds]

#include <HYPRE_struct_ls.h>

#include "../measure.hpp"

namespace {

using namespace benchmark;

constexpr double tolerance = 1e-10;

struct Smoother {
  const char* name;
  int kind, sweeps, coarse_operator, skip;
};

/// Minus the Laplacian, with Dirichlet walls.
class HypreProblem {
 public:
  explicit HypreProblem(const hc::Field<double>& f) : values_(f.block().count()) {
    const hc::Box block = f.block();
    for (int axis = 0; axis < 3; ++axis) {
      lower_[axis] = static_cast<int>(block.lower[axis]);
      upper_[axis] = static_cast<int>(block.upper[axis] - 1);
    }
    HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid_);
    HYPRE_StructGridSetExtents(grid_, lower_.data(), upper_.data());
    HYPRE_StructGridAssemble(grid_);
    make_matrix(block, f.grid().cells()[0]);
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

  /// The set-up, which is not timed. The solver lives until the program ends.
  [[nodiscard]] HYPRE_StructSolver prepare(const Smoother& smoother) const {
    HYPRE_StructSolver pcg = nullptr;
    HYPRE_StructSolver pfmg = nullptr;
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
    HYPRE_StructPCGSetTol(pcg, tolerance);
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
    return pcg;
  }

  /// Returns the iterations.
  int solve(HYPRE_StructSolver pcg) const {
    HYPRE_StructVectorSetConstantValues(solution_, 0);
    HYPRE_StructPCGSolve(pcg, matrix_, rhs_, solution_);
    int iterations = 0;
    HYPRE_StructPCGGetNumIterations(pcg, &iterations);
    return iterations;
  }

  void copy_solution(const hc::Field<double>& to) {
    HYPRE_StructVectorGetBoxValues(solution_, lower_.data(), upper_.data(), values_.data());
    to.copy_from(values_.data());
  }

 private:
  /// Stored as symmetric, which saves hypre three of seven coefficients.
  void make_matrix(const hc::Box& block, hc::Index cells) {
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
        const hc::Index3 index{i, j, k};
        const auto walls = std::ranges::count(index, 0) + std::ranges::count(index, cells - 1);
        const hc::Index weight = entry == 0 ? 6 + walls : index[entry - 1] == 0 ? 0 : -1;
        *value++ = static_cast<double>(weight * cells * cells);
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

/// A smooth part and a rough one.
void fill_right_side(const hc::Field<double>& f) {
  f.fill(KOKKOS_LAMBDA(hc::Position p) {
    const hc::Index n = p.i + 1009 * p.j + 5003 * p.k;
    return p.x + p.y * p.z + static_cast<double>(n * n % 10'007) / 10'007;
  });
}

double relative_difference(const hc::Field<double>& spoilt, const hc::Field<double>& u) {
  hc::apply(
      "difference", hc::update(spoilt), hc::read(u),
      KOKKOS_LAMBDA(hc::Out<double> a, hc::In<double> b) { a() -= b(); });
  return hc::norm(spoilt) / hc::norm(u);
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  HYPRE_Init();
  const hc::Index n = argument(argc, argv, 1, 128);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> f(grid, "f");
  u.set_boundary(hc::dirichlet(0.0));
  fill_right_side(f);
  const hc::PoissonSolver solver(grid);
  HypreProblem hypre(f);

  constexpr std::array<Smoother, 4> smoothers{{{"hypre, its defaults", 1, 1, 0, 1},
                                               {"hypre, Jacobi, 7-point levels", 1, 1, 1, 1},
                                               {"hypre, red-black", 2, 1, 1, 1},
                                               {"hypre, red-black twice", 2, 2, 1, 1}}};
  std::array<int, 1 + smoothers.size()> iterations{};
  std::vector<Contender> contenders{{"halocart", [&] {
                                       u.fill(0.0);
                                       iterations[0] =
                                           solver.solve(u, f, {.tolerance = tolerance}).iterations;
                                     }}};
  for (const Smoother& smoother : smoothers) {
    contenders.push_back(
        {smoother.name, [&, place = contenders.size(), pcg = hypre.prepare(smoother)] {
           iterations[place] = hypre.solve(pcg);
         }});
  }
  alternate(contenders, static_cast<int>(argument(argc, argv, 2, 5)));
  hypre.copy_solution(f);
  const double difference = relative_difference(f, u);
  HYPRE_Finalize();

  if (grid.rank() != 0) return 0;
  std::printf("%ld^3 cells on %d ranks; the solutions differ by %.1e\n", n, grid.size(),
              difference);
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    const std::vector<double> slower = ratios(contenders[c], contenders[0]);
    std::printf("  %-30s %3d iterations %9.4f s  %5.2fx (%.2f to %.2f)\n",
                contenders[c].name.c_str(), iterations[c], median(contenders[c].seconds),
                median(slower), quantile(slower, 0), quantile(slower, 1));
  }
  return difference < 1e-8 ? 0 : 1;
}
