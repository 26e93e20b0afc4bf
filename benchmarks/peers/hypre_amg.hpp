#pragma once

// The solver's matrix entry by entry, and hypre's algebraic multigrid for it.

#include <numeric>

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <halocart/halocart.hpp>

namespace peers {

/// Minus the operator, for a cube with Dirichlet walls. The field's ghosts must be fresh.
class Rows {
 public:
  explicit Rows(const halocart::Field<double>& conductivity) : beta(conductivity) {}

  /// For the neighbour on a side, which is numbered as a Wall is, or with -1 for the diagonal.
  [[nodiscard]] double entry(const halocart::Index3& cell, int side) const {
    if (side >= 0) return is_wall(cell, side) ? 0 : -conductance(cell, side);
    double sum = 0;
    for (int n = 0; n < 6; ++n) sum += (is_wall(cell, n) ? 2 : 1) * conductance(cell, n);
    return sum;
  }

  [[nodiscard]] bool is_wall(const halocart::Index3& cell, int side) const {
    return cell[side / 2] == (side % 2 == 0 ? 0 : cells_ - 1);
  }

  halocart::Field<double> beta;

 private:
  [[nodiscard]] double conductance(const halocart::Index3& cell, int side) const {
    const double* own = values_;
    for (int axis = 0; axis < 3; ++axis) own += (cell[axis] - first_[axis]) * steps_[axis];
    const double other = own[(side % 2 == 0 ? -1 : 1) * steps_[side / 2]];
    return static_cast<double>(2 * cells_ * cells_) / (1 / *own + 1 / other);
  }

  halocart::Index cells_ = beta.grid().cells()[0];
  halocart::Index3 first_ = beta.block().lower;
  const double* values_ = beta.data();
  std::array<halocart::Index, 4> steps_ = beta.strides();
};

/// For a right side of -1. The grid must be split along z only, so that each rank has a run of
/// rows.
class HypreAmg {
 public:
  explicit HypreAmg(const Rows& rows) {
    const halocart::Box block = rows.beta.block();
    const halocart::Index n = rows.beta.grid().cells()[0];
    rows_.resize(block.count());
    std::iota(rows_.begin(), rows_.end(), static_cast<int>(block.lower[2] * n * n));
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, rows_.front(), rows_.back(), rows_.front(), rows_.back(),
                         &matrix_);
    HYPRE_IJMatrixSetObjectType(matrix_, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix_);
    halocart::detail::loop_over(block, [&](halocart::Index i, halocart::Index j,
                                           halocart::Index k) {
      const std::array<halocart::Index, 3> steps{1, n, n * n};
      std::array<int, 7> columns{static_cast<int>(i + n * (j + n * k))};
      std::array<double, 7> entries{rows.entry({i, j, k}, -1)};
      int count = 1;
      for (int side = 0; side < 6; ++side) {
        if (rows.is_wall({i, j, k}, side)) continue;
        columns[count] = columns[0] + static_cast<int>((side % 2 == 0 ? -1 : 1) * steps[side / 2]);
        entries[count++] = rows.entry({i, j, k}, side);
      }
      HYPRE_IJMatrixSetValues(matrix_, 1, &count, columns.data(), columns.data(), entries.data());
    });
    HYPRE_IJMatrixAssemble(matrix_);
    for (HYPRE_IJVector* vector : {&rhs_, &solution_}) {
      HYPRE_IJVectorCreate(MPI_COMM_WORLD, rows_.front(), rows_.back(), vector);
      HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(*vector);
      HYPRE_IJVectorAssemble(*vector);
    }
    HYPRE_ParVectorSetConstantValues(inside(rhs_), -1);
  }
  HypreAmg(const HypreAmg&) = delete;
  HypreAmg& operator=(const HypreAmg&) = delete;
  ~HypreAmg() {
    for (HYPRE_IJVector vector : {rhs_, solution_}) HYPRE_IJVectorDestroy(vector);
    HYPRE_IJMatrixDestroy(matrix_);
  }

  /// Returns the iterations. The first level is coarsened aggressively, which shortens the set-up.
  [[nodiscard]] int solve(double tolerance, int most_iterations) const {
    void* object = nullptr;
    HYPRE_IJMatrixGetObject(matrix_, &object);
    HYPRE_Solver pcg = nullptr;
    HYPRE_Solver amg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &pcg);
    HYPRE_ParCSRPCGSetTol(pcg, tolerance);
    HYPRE_ParCSRPCGSetMaxIter(pcg, most_iterations);
    HYPRE_ParCSRPCGSetTwoNorm(pcg, 1);
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
    HYPRE_ParCSRPCGSetPrecond(pcg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    HYPRE_ParVectorSetConstantValues(inside(solution_), 0);
    HYPRE_ParCSRPCGSetup(pcg, static_cast<HYPRE_ParCSRMatrix>(object), inside(rhs_),
                         inside(solution_));
    HYPRE_ParCSRPCGSolve(pcg, static_cast<HYPRE_ParCSRMatrix>(object), inside(rhs_),
                         inside(solution_));
    int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(pcg, &iterations);
    HYPRE_BoomerAMGDestroy(amg);
    HYPRE_ParCSRPCGDestroy(pcg);
    return iterations;
  }

  [[nodiscard]] double sum_of_solution() const {
    double product = 0;
    HYPRE_ParVectorInnerProd(inside(rhs_), inside(solution_), &product);
    return -product;
  }

 private:
  static HYPRE_ParVector inside(HYPRE_IJVector vector) {
    void* object = nullptr;
    HYPRE_IJVectorGetObject(vector, &object);
    return static_cast<HYPRE_ParVector>(object);
  }

  std::vector<int> rows_;
  HYPRE_IJMatrix matrix_ = nullptr;
  HYPRE_IJVector rhs_ = nullptr, solution_ = nullptr;
};

}  // namespace peers
