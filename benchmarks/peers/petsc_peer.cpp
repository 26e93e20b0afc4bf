// PETSc's DMDA, on ranks. Debian builds it in double precision only.

#include <petscdmda.h>

#include "ranks.hpp"

namespace {

/// A local vector, with its ghosts, by global indices.
class Access {
 public:
  Access(DM grid, Vec vector) : grid_(grid), vector_(vector) {
    DMDAVecGetArray(grid, vector, static_cast<void*>(&values));
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() { DMDAVecRestoreArray(grid_, vector_, static_cast<void*>(&values)); }

  double*** values = nullptr;

 private:
  DM grid_;
  Vec vector_;
};

/// Calls `row(j, k)` for this rank's rows, in strips of `rows` that are walked along z.
template <class Row>
void for_each_row(const DMDALocalInfo& own, int rows, const Row& row) {
  for (int first = own.ys; first < own.ys + own.ym; first += rows) {
    for (int k = own.zs; k < own.zs + own.zm; ++k) {
      for (int j = first; j < std::min(first + rows, own.ys + own.ym); ++j) row(j, k);
    }
  }
}

void serve(const peers::Problem& problem) {
  const int n = problem.n;
  DM grid = nullptr;
  DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_GHOSTED, DM_BOUNDARY_GHOSTED, DM_BOUNDARY_GHOSTED,
               DMDA_STENCIL_STAR, n, n, n, 1, 1, PETSC_DECIDE, 1, problem.radius(), nullptr,
               nullptr, nullptr, &grid);
  DMSetUp(grid);
  DMDALocalInfo own{};
  DMDAGetLocalInfo(grid, &own);
  std::array<Vec, 3> vectors{};
  for (Vec& vector : vectors) {
    DMCreateLocalVector(grid, &vector);
    VecSet(vector, 1);
    const Access access(grid, vector);
    for_each_row(own, n, [&](int j, int k) {
      for (int i = 0; i < n; ++i) {
        access.values[k][j][i] =
            &vector == &vectors[2] ? peers::Problem::speed(i, j, k) : problem.initial(i, j, k);
      }
    });
  }

  const std::array strips{n, 32, 16, 8};
  const auto run = [&](int setting) {
    for (int step = 0; step < problem.steps; ++step) {
      DMLocalToLocalBegin(grid, vectors[0], INSERT_VALUES, vectors[0]);
      DMLocalToLocalEnd(grid, vectors[0], INSERT_VALUES, vectors[0]);
      const Access u(grid, vectors[0]);
      const Access other(grid, vectors[1]);
      const Access speed(grid, vectors[2]);
      const std::int64_t y = own.gxm;
      const std::int64_t z = y * own.gym;
      for_each_row(own, strips.at(setting), [&](int j, int k) {
        const double* in = u.values[k][j];
        const double* c = speed.values[k][j];
        double* out = other.values[k][j];
        const auto around = [=](std::int64_t i) {
          return [=](int di, int dj, int dk) { return in[i + di + dj * y + dk * z]; };
        };
        if (problem.wave) {
#pragma omp simd
          for (std::int64_t i = 0; i < n; ++i)
            out[i] = peers::wave_update<double>(around(i), out[i], c[i]);
        } else {
#pragma omp simd
          for (std::int64_t i = 0; i < n; ++i) out[i] = peers::heat_update<double>(around(i));
        }
      });
      std::swap(vectors[0], vectors[1]);
    }
  };
  const auto fingerprint = [&] {
    peers::Fingerprint sums;
    const Access u(grid, vectors[0]);
    for_each_row(own, n, [&](int j, int k) {
      for (int i = 0; i < n; ++i) sums.add(i, j, k, u.values[k][j][i]);
    });
    return sums;
  };
  peers::serve<peers::Ranks>({{"whole planes", "32 rows", "16 rows", "8 rows"}, run, fingerprint});
  for (Vec& vector : vectors) VecDestroy(&vector);
  DMDestroy(&grid);
}

}  // namespace

int main(int argc, char** argv) {
  const peers::Problem problem(argc, argv);
  PetscInitializeNoArguments();
  serve(problem);
  PetscFinalize();
}
