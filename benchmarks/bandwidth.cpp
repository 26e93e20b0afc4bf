// The effective bandwidth of whole steps: each field read once and each written field written once,
// over the step's time, against a copy in the same run. At 512^3 cells it needs 42 GiB.
//
//   benchmark-bandwidth [CELLS_PER_AXIS [ROUNDS]]

#include "../apps/wave/scheme.hpp"
#include "kernels/lattice.hpp"
#include "measure.hpp"

namespace benchmark {
namespace {

class Comparison {
 public:
  Comparison(hc::Index n, int rounds)
      : grid_(MPI_COMM_WORLD, {.cells = {n, n, n}}),
        u_(smooth_field(grid_)),
        next_(u_.like("next")),
        rounds_(rounds) {}

  void heat_and_sum() const {
    report("heat", 16, [&] { heat_step(u_, next_); });
    report("sum", 8, [&] { static_cast<void>(hc::sum(u_)); });
  }

  void wave() const {
    const hc::Field<double> p(grid_, "p", {.halo = wave::radius});
    const hc::Field<double> other = p.like("other");
    const hc::Field<double> speed(grid_, "speed", {.halo = 0});
    p.fill(KOKKOS_LAMBDA(hc::Position at) { return 1 + at.x * at.y; });
    speed.fill(1);
    const wave::Laplacian<double, true> laplacian({1, 1, 1}, 0.2);
    hc::Program step(grid_);
    wave::leapfrog(step, p, other, speed, laplacian);
    step.swap_values(p, other);
    report("wave", 32, [&] { step.run(1); });
  }

  void lattice_boltzmann() const {
    const hc::Field<double> now(grid_, "now", {.components = lattice::count});
    const hc::Field<double> later = now.like("later");
    now.fill(KOKKOS_LAMBDA(hc::Position, int q) { return lattice::velocity(q).weight; });
    report("D3Q19", 16 * lattice::count, [&] { lattice::step(now, later, 1.2); });
  }

 private:
  void report(const char* name, double point_bytes, const std::function<void()>& step) const {
    constexpr int steps = 10;
    std::vector<Contender> both{{"", repeated([&] { streaming_copy(u_, next_); }, steps)},
                                {"", repeated(step, steps)}};
    // Plans are measured in the first steps.
    repeated(step, 6 * steps)();
    alternate(both, rounds_);
    if (grid_.rank() != 0) return;
    // The copy also moves the ghosts and the padding between rows.
    const double copy_bytes = 16 * static_cast<double>(u_.strides()[2]) /
                              static_cast<double>(u_.block().extent(0) * u_.block().extent(1));
    const double points = steps * static_cast<double>(u_.domain().count());
    std::printf("%s %.1f GB/s %.0f%% of the copy's\n", name,
                points * point_bytes / median(both[1].seconds) / 1e9,
                100 * point_bytes / copy_bytes * median(ratios(both[0], both[1])));
  }

  hc::Grid grid_;
  hc::Field<double> u_;
  hc::Field<double> next_;
  int rounds_;
};

void run(hc::Index n, int rounds) {
  const Comparison comparison(n, rounds);
  comparison.heat_and_sum();
  comparison.wave();
  comparison.lattice_boltzmann();
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  return benchmark::main_with_size(argc, argv, 512, benchmark::run);
}
