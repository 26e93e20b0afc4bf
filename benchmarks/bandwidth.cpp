// The effective bandwidth of whole heat and wave steps: each field read once and each written field
// written once, over the step's time, against a copy in the same run.
//
//   benchmark-bandwidth [CELLS_PER_AXIS [ROUNDS]]

#include "../apps/wave/scheme.hpp"
#include "measure.hpp"

namespace benchmark {
namespace {

constexpr int steps = 10;

std::function<void()> repeated(const std::function<void()>& step) {
  return [step] {
    for (int n = 0; n < steps; ++n) step();
  };
}

void run(hc::Index n, int rounds) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const hc::Field<double> u = smooth_field(grid);
  const hc::Field<double> next = u.like("next");
  const hc::Field<double> p(grid, "p", {.halo = wave::radius});
  const hc::Field<double> other = p.like("other");
  const hc::Field<double> speed(grid, "speed", {.halo = 0});
  p.fill(KOKKOS_LAMBDA(hc::Position at) { return 1 + at.x * at.y; });
  speed.fill(1);
  const wave::Laplacian<double, true> laplacian({1, 1, 1}, 0.2);
  hc::Program wave_step(grid);
  wave::leapfrog(wave_step, p, other, speed, laplacian);
  wave_step.swap_values(p, other);

  std::vector<Contender> contenders{{"copy", repeated([&] { streaming_copy(u, next); })},
                                    {"heat", repeated([&] { heat_step(u, next); })},
                                    {"wave", repeated([&] { wave_step.run(1); })}};
  alternate(contenders, rounds);
  if (grid.rank() != 0) return;
  // The copy also moves the ghosts and the padding between rows.
  const auto plane = static_cast<double>(u.strides()[2]);
  const auto cells = static_cast<double>(u.block().extent(0) * u.block().extent(1));
  const std::array bytes{16 * plane / cells, 16.0, 32.0};
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    std::printf(
        "%s %.1f GB/s %.0f%% of the copy's\n", contenders[c].name.c_str(),
        steps * bytes[c] * static_cast<double>(n * n * n) / median(contenders[c].seconds) / 1e9,
        100 * bytes[c] / bytes[0] * median(ratios(contenders[0], contenders[c])));
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  benchmark::run(benchmark::argument(argc, argv, 1, 512),
                 static_cast<int>(benchmark::argument(argc, argv, 2, 9)));
}
