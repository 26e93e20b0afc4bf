// How much of an exchange's time shows in a heat step: the factor c of the model in
// docs/performance.md. Each rank has a cube of cells, and the ranks form a ring along z.
//
//   scripts/two-hosts.sh --rate 1gbit mpiexec 1 benchmark-overlap [CELLS_PER_AXIS [ROUNDS]]

#include "measure.hpp"

namespace benchmark {
namespace {

constexpr int steps = 16;

struct Heat {
  Heat(MPI_Comm comm, int ranks, hc::Index n)
      : u(smooth_field(hc::Grid(comm, {.cells = {n, n, ranks * n},
                                       .periodic = {false, false, true},
                                       .ranks = {1, 1, ranks}}))),
        next(u.like("next")) {}

  void sweeps() const {
    for (int n = 0; n < steps; ++n) heat_step(u, next);
  }
  void tiles() const { heat_steps(u, next, steps); }

  hc::Field<double> u;
  hc::Field<double> next;
};

void run(hc::Index n, int rounds) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Heat alone(MPI_COMM_SELF, 1, n);
  const Heat together(MPI_COMM_WORLD, ranks, n);
  const hc::Field<double> faces(together.u.grid(), "faces", {.halo = {0, 0, 1}});
  const auto exchanges = [&] {
    for (int step = 0; step < steps; ++step) hc::exchange_halos(faces);
  };
  std::vector<Contender> all{{"", exchanges},
                             {"apply", [&] { alone.sweeps(); }},
                             {"", [&] { together.sweeps(); }},
                             {"advance", [&] { alone.tiles(); }},
                             {"", [&] { together.tiles(); }}};
  // Plans are measured in the first steps.
  for (int round = 0; round < 8; ++round) alternate(all, 0);
  alternate(all, rounds);
  if (faces.grid().rank() != 0) return;
  const auto each = [](const Contender& one) { return 1e3 * median(one.seconds) / steps; };
  std::printf("%ld^3 cells on each of %d ranks. Medians of %d rounds (quartiles)\n",
              static_cast<long>(n), ranks, rounds);
  std::printf("an exchange alone: %.2f ms, %.3f GB/s from each rank\n", each(all[0]),
              16e-6 * static_cast<double>(n * n) / each(all[0]));
  for (std::size_t way = 1; way < all.size(); way += 2) {
    std::vector<double> shown(rounds);
    for (int r = 0; r < rounds; ++r)
      shown[r] = (all[way + 1].seconds[r] - all[way].seconds[r]) / all[0].seconds[r];
    std::printf("%-8s %.2f ms without messages, %.2f ms with them: c = %.2f (%.2f to %.2f)\n",
                all[way].name.c_str(), each(all[way]), each(all[way + 1]), median(shown),
                quantile(shown, 0.25), quantile(shown, 0.75));
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  return benchmark::main_with_size(argc, argv, 256, benchmark::run);
}
