// Heat steps on cubes whose sizes tend to upset caches, all taking turns.
//
//   benchmark-sizes [ROUNDS]

#include "measure.hpp"

int main(int argc, char** argv) {
  namespace hc = halocart;
  using namespace benchmark;
  const hc::Runtime runtime(argc, argv);
  constexpr std::array<hc::Index, 4> sizes{256, 257, 509, 512};
  constexpr int steps = 25;
  std::vector<Contender> contenders;
  for (const hc::Index n : sizes) {
    const hc::Field<double> u = smooth_field(hc::Grid(MPI_COMM_WORLD, {.cells = {n, n, n}}));
    const hc::Field<double> next = u.like("next");
    contenders.push_back({"apply", [=] {
                            for (int step = 0; step < steps; ++step) heat_step(u, next);
                          }});
    contenders.push_back({"advance", [=] { heat_steps(u, next, steps); }});
  }
  // Plans are measured in the first steps, which are therefore not timed.
  for (const Contender& contender : contenders) {
    for (int n = 0; n < 3; ++n) contender.work();
  }
  alternate(contenders, static_cast<int>(argument(argc, argv, 1, 7)));
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (std::size_t way = 0; way < 2 && rank == 0; ++way) {
    std::printf("%-8s M updates/s:", contenders[way].name.c_str());
    std::vector<double> rates;
    for (std::size_t n = 0; n < sizes.size(); ++n) {
      rates.push_back(steps * std::pow(sizes[n], 3) / median(contenders[2 * n + way].seconds) /
                      1e6);
      std::printf("  %ld^3 %.0f", static_cast<long>(sizes[n]), rates.back());
    }
    std::printf("; the slowest is %.0f%% below the fastest\n",
                100 * (1 - std::ranges::min(rates) / std::ranges::max(rates)));
  }
}
