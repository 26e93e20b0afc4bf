// A star exchange of width 1 on a periodic cube that is split along z: halocart, PETSc, and by
// hand.
//
//   mpiexec -n 2 peer-halos

#include <cstring>

#include <petscdmda.h>

#include "../measure.hpp"

namespace benchmark {
namespace {

using hc::Index;

double label_at(Index i, Index j, Index k, Index n) {
  return static_cast<double>((i + n) % n + n * ((j + n) % n + n * ((k + n) % n)));
}

/// Row copies and MPI_Isend.
class ByHand {
 public:
  explicit ByHand(const hc::Box& block)
      : n_(block.extent(0)),
        nz_(block.extent(2)),
        values_((n_ + 2) * (n_ + 2) * (nz_ + 2)),
        buffer_(4 * n_ * n_) {
    hc::detail::loop_over({{}, block.extents()}, [&](Index i, Index j, Index k) {
      at(i, j, k) = label_at(i, j, k + block.lower[2], n_);
    });
  }

  double& at(Index i, Index j, Index k) {
    return values_[i + 1 + (n_ + 2) * (j + 1 + (n_ + 2) * (k + 1))];
  }

  /// Without `copies`, only the messages are left: the floor for any code that uses them.
  void exchange(int other, bool copies) {
    const Index face = n_ * n_;
    const auto count = static_cast<int>(face);
    std::array<MPI_Request, 4> requests{};
    for (int side = 0; side < 2; ++side) {
      MPI_Irecv(&buffer_[(2 + side) * face], count, MPI_DOUBLE, other, 1 - side, MPI_COMM_WORLD,
                &requests[2 + side]);
    }
    for (int side = 0; side < 2; ++side) {
      for (Index j = 0; j < n_ && copies; ++j)
        std::memcpy(&buffer_[side * face + j * n_], &at(0, j, side * (nz_ - 1)), 8 * n_);
      MPI_Isend(&buffer_[side * face], count, MPI_DOUBLE, other, side, MPI_COMM_WORLD,
                &requests[side]);
    }
    for (Index k = 0; k < nz_ && copies; ++k) {
      for (Index j = 0; j < n_; ++j) {
        double* row = &at(0, j, k);
        row[-1] = row[n_ - 1];
        row[n_] = row[0];
      }
      std::memcpy(&at(0, -1, k), &at(0, n_ - 1, k), 8 * n_);
      std::memcpy(&at(0, n_, k), &at(0, 0, k), 8 * n_);
    }
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    for (int side = 0; side < 2; ++side) {
      for (Index j = 0; j < n_ && copies; ++j)
        std::memcpy(&at(0, j, side == 0 ? -1 : nz_), &buffer_[(2 + side) * face + j * n_], 8 * n_);
    }
  }

 private:
  Index n_;
  Index nz_;
  std::vector<double> values_;
  std::vector<double> buffer_;
};

/// `at` takes local indices.
void require_ghosts(const char* name, const hc::Box& block,
                    const std::function<double(Index, Index, Index)>& at) {
  const hc::Index3 size = block.extents();
  hc::detail::loop_over(
      {{-1, -1, -1}, {size[0] + 1, size[1] + 1, size[2] + 1}}, [&](Index i, Index j, Index k) {
        const int outside =
            int{i < 0 || i == size[0]} + int{j < 0 || j == size[1]} + int{k < 0 || k == size[2]};
        if (outside == 1 && at(i, j, k) != label_at(i, j, k + block.lower[2], size[0]))
          throw hc::Error(std::string(name) + " has a wrong ghost");
      });
}

void compare(int n, int repeats) {
  const hc::Grid grid(MPI_COMM_WORLD,
                      {.cells = {n, n, n}, .periodic = {true, true, true}, .ranks = {1, 1, 2}});
  const hc::Box block = grid.block();
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> next = u.like("next");
  u.fill_from_host([&](const hc::Position& p) { return label_at(p.i, p.j, p.k, n); });
  ByHand hand(block);

  DM petsc = nullptr;
  DMDACreate3d(MPI_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC,
               DMDA_STENCIL_STAR, n, n, n, 1, 1, 2, 1, 1, nullptr, nullptr, nullptr, &petsc);
  DMSetUp(petsc);
  Vec local = nullptr;
  DMCreateLocalVector(petsc, &local);
  double*** values = nullptr;
  DMDAVecGetArray(petsc, local, static_cast<void*>(&values));
  hc::detail::loop_over(block,
                        [&](Index i, Index j, Index k) { values[k][j][i] = label_at(i, j, k, n); });
  DMDAVecRestoreArray(petsc, local, static_cast<void*>(&values));

  const auto repeated = [&](const std::function<void()>& once) {
    return [=] {
      for (int count = 0; count < repeats; ++count) once();
    };
  };
  std::vector<Contender> contenders{
      // A stencil over no points makes just its exchange.
      {"halocart", repeated([&] {
         u.mark_modified();
         hc::apply("nothing", hc::Box{}, hc::read(u, hc::star(1)), hc::write(next),
                   Diffuse<double>{});
       })},
      {"row copies and MPI_Isend", repeated([&] { hand.exchange(1 - grid.rank(), true); })},
      {"those messages alone", repeated([&] { hand.exchange(1 - grid.rank(), false); })},
      {"PETSc DMLocalToLocal", repeated([&] {
         DMLocalToLocalBegin(petsc, local, INSERT_VALUES, local);
         DMLocalToLocalEnd(petsc, local, INSERT_VALUES, local);
       })}};
  alternate(contenders, 21);

  require_ghosts("halocart", block, [&](Index i, Index j, Index k) {
    return u.data()[i + j * u.strides()[1] + k * u.strides()[2]];
  });
  require_ghosts("the loop", block, [&](Index i, Index j, Index k) { return hand.at(i, j, k); });
  DMDAVecGetArray(petsc, local, static_cast<void*>(&values));
  require_ghosts("PETSc", block,
                 [&](Index i, Index j, Index k) { return values[k + block.lower[2]][j][i]; });
  DMDAVecRestoreArray(petsc, local, static_cast<void*>(&values));
  VecDestroy(&local);
  DMDestroy(&petsc);

  if (grid.rank() != 0) return;
  std::printf("\nhalo exchange, %d^3 on 2 ranks %12s   halocart's speed over it (quartiles)\n", n,
              "us");
  for (const Contender& contender : contenders) {
    const std::vector<double> speedup = ratios(contender, contenders[0]);
    std::printf("  %-30s %10.1f   %.2f (%.2f to %.2f)\n", contender.name.c_str(),
                1e6 * median(contender.seconds) / repeats, median(speedup), quantile(speedup, 0.25),
                quantile(speedup, 0.75));
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  PetscInitializeNoArguments();
  benchmark::compare(32, 1000);
  benchmark::compare(128, 50);
  PetscFinalize();
}
