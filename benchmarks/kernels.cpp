// Real kernels, written plainly, each taking turns with a copy.
//
//   benchmark-kernels [CELLS_PER_AXIS [ROUNDS]]

#include "kernels/elastic.hpp"
#include "kernels/euler.hpp"
#include "kernels/lattice.hpp"
#include "kernels/weno.hpp"
#include "measure.hpp"

namespace benchmark {
namespace {

using hc::Index;
namespace math = hc::math;

constexpr int steps = 4;
/// Plans are measured in the first steps, which are therefore not timed.
constexpr int tuning_steps = 40;

template <class T>
class Comparison {
 public:
  Comparison(const hc::Grid& grid, int rounds)
      : grid_(grid), rounds_(rounds), from_(grid, "from"), to_(grid, "to") {}

  void lattice_boltzmann() const {
    const hc::Field<T> now(grid_, "now", {.components = lattice::count});
    const hc::Field<T> next = now.like("next");
    const hc::Field<std::uint8_t> solid(grid_, "solid");
    now.fill(
        KOKKOS_LAMBDA(hc::Position p, int q) { return lattice::velocity(q).weight * ripple(p); });
    solid.fill(KOKKOS_LAMBDA(hc::Position p) { return ripple(p) > 1.03 ? 1 : 0; });
    report("D3Q19", 38, [&] { lattice::step<T>(now, next, T(1.2)); });
    report("D3Q19 with a mask", 38, [&] { lattice::step<T>(now, next, T(1.2), solid); });
  }

  void gas() const {
    const euler::Gas<T> gas(grid_);
    gas.conserved.fill(KOKKOS_LAMBDA(hc::Position p, int c) {
      return c == 0 || c == 4 ? ripple(p) : ripple(p) - 1;
    });
    const auto free_call = [](const auto&... stencil) { hc::apply(stencil...); };
    hc::Program program(grid_);
    gas.step(T(0.1), [&](const auto&... stencil) { program.apply(stencil...); });
    std::vector<Contender> both{{"", repeated([&] { gas.step(T(0.1), free_call); }, steps)},
                                {"", [&] { program.run(steps); }}};
    report("Euler step", 65, [&] { gas.step(T(0.1), free_call); });
    report("Euler flux along x", 10, [&] { gas.template find_flux<0>("x flux", free_call); });
    repeated(both[1].work, tuning_steps / 2)();
    alternate(both, rounds_);
    const std::vector<double> gain = ratios(both[0], both[1]);
    if (grid_.rank() != 0) return;
    std::printf("  %-24s %6.0f   %.2f (%.2f to %.2f) times its free calls\n",
                "Euler step as a Program", rate_of(both[1]), median(gain), quantile(gain, 0.25),
                quantile(gain, 0.75));
  }

  void advection() const {
    const hc::Field<T> now(grid_, "now", {.halo = 3});
    const hc::Field<T> next = now.like("next");
    const hc::Field<T> velocity(grid_, "velocity", {.components = 3});
    now.fill(KOKKOS_LAMBDA(hc::Position p) { return ripple(p); });
    velocity.fill(KOKKOS_LAMBDA(hc::Position p) { return ripple(p) - 1; });
    report("WENO5 advection", 5, [&] { weno::step(now, next, velocity, T(0.1)); });
  }

  void elastic_wave() const {
    const elastic::Solid<T> solid(grid_);
    for (const hc::Field<T>& field :
         std::array{solid.velocity, solid.buoyancy, solid.lambda, solid.mu})
      field.fill(KOKKOS_LAMBDA(hc::Position p) { return ripple(p); });
    report("elastic wave", 30, [&] { solid.step(T(0.1)); });
  }

 private:
  KOKKOS_INLINE_FUNCTION static double ripple(const hc::Position& p) {
    constexpr double turn = 2 * std::numbers::pi;
    return 1 + 0.1 * math::sin(turn * (3 * p.x + p.y)) * math::cos(turn * (p.y + 2 * p.z));
  }

  [[nodiscard]] double rate_of(const Contender& contender) const {
    return static_cast<double>(hc::Box{{}, grid_.cells()}.count()) * steps /
           median(contender.seconds) / 1e6;
  }

  /// `values` are those that a step must read or write for each cell.
  void report(const char* name, int values, const std::function<void()>& step) const {
    std::vector<Contender> both{
        {"", repeated(step, steps)},
        {"", repeated([&] { streaming_copy(from_, to_); }, steps * values / 2)}};
    repeated(step, tuning_steps / 2)();
    alternate(both, rounds_);
    const std::vector<double> share = ratios(both[1], both[0]);
    if (grid_.rank() != 0) return;
    std::printf("  %-24s %6.0f   %.0f%% (%.0f to %.0f) of a copy's bandwidth\n", name,
                rate_of(both[0]), 100 * median(share), 100 * quantile(share, 0.25),
                100 * quantile(share, 0.75));
    std::fflush(stdout);
  }

  hc::Grid grid_;
  int rounds_;
  hc::Field<T> from_, to_;
};

template <class T>
void compare(const char* precision, const hc::Grid& grid, int rounds) {
  if (grid.rank() == 0) std::printf("\n%-19s M updates/s\n", precision);
  const Comparison<T> comparison(grid, rounds);
  comparison.lattice_boltzmann();
  comparison.gas();
  comparison.advection();
  comparison.elastic_wave();
}

void run(Index n, int rounds) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}, .periodic = {true, true, true}});
  if (grid.rank() == 0) {
    std::printf("%ld^3 periodic cells, %d ranks. Medians of %d rounds (quartiles)\n",
                static_cast<long>(n), grid.size(), rounds);
  }
  compare<double>("Double precision", grid, rounds);
  compare<float>("Single precision", grid, rounds);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  return benchmark::main_with_size(argc, argv, 192, benchmark::run);
}
