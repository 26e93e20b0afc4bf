// AMReX, on threads: one box with logical tiles, so that its exchange has nothing to copy.

#include <AMReX.H>
#include <AMReX_MultiFab.H>

#include "problem.hpp"

namespace {

template <class T>
void serve(const peers::Problem& problem) {
  using Array = amrex::FabArray<amrex::BaseFab<T>>;
  const int n = problem.n;
  const amrex::Box domain({0, 0, 0}, {n - 1, n - 1, n - 1});
  const amrex::BoxArray boxes(domain);
  const amrex::DistributionMapping mapping(boxes);
  Array u(boxes, mapping, 1, problem.radius());
  Array other(boxes, mapping, 1, problem.radius());
  Array speed(boxes, mapping, 1, 0);
  amrex::LoopOnCpu(u[0].box(), [&, a = u.array(0), b = other.array(0)](int i, int j, int k) {
    a(i, j, k) = b(i, j, k) = static_cast<T>(problem.initial(i, j, k));
  });
  if (problem.wave) {
    amrex::LoopOnCpu(domain, [c = speed.array(0)](int i, int j, int k) {
      c(i, j, k) = static_cast<T>(peers::Problem::speed(i, j, k));
    });
  }

  const std::array<amrex::IntVect, 4> tiles{{{n, 8, 8}, {n, 8, n}, {n, 16, n}, {n, 32, n}}};
  const auto run = [&](int setting) {
    for (int step = 0; step < problem.steps; ++step) {
      u.FillBoundary();
#pragma omp parallel
      for (amrex::MFIter tile(u, tiles.at(setting)); tile.isValid(); ++tile) {
        const auto in = u.const_array(tile);
        const auto c = speed.const_array(tile);
        const auto out = other.array(tile);
        if (problem.wave) {
          amrex::ParallelFor(tile.tilebox(), [=](int i, int j, int k) {
            const auto at = [&](int di, int dj, int dk) { return in(i + di, j + dj, k + dk); };
            out(i, j, k) = peers::wave_update<T>(at, out(i, j, k), c(i, j, k));
          });
        } else {
          amrex::ParallelFor(tile.tilebox(), [=](int i, int j, int k) {
            out(i, j, k) = peers::heat_update<T>(
                [&](int di, int dj, int dk) { return in(i + di, j + dj, k + dk); });
          });
        }
      }
      std::swap(u, other);
    }
  };
  const auto fingerprint = [&] {
    peers::Fingerprint sums;
    amrex::LoopOnCpu(domain,
                     [&, a = u.array(0)](int i, int j, int k) { sums.add(i, j, k, a(i, j, k)); });
    return sums;
  };
  peers::serve({{"8 x 8 rows", "8 rows", "16 rows", "32 rows"}, run, fingerprint});
}

}  // namespace

int main(int argc, char** argv) {
  const peers::Problem problem(argc, argv);
  int count = 1;
  amrex::system::verbose = 0;
  amrex::Initialize(count, argv);
  problem.single ? serve<float>(problem) : serve<double>(problem);

  std::_Exit(0);  // amrex::Finalize would print a profile
}
