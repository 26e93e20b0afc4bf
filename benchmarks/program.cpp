// Whole steps as a Program against the same steps as free calls.
//
//   benchmark-program [CELLS_PER_AXIS [ROUNDS]]

#include <random>

#include "measure.hpp"
#include "yee.hpp"

namespace benchmark {
namespace {

using hc::Index;

/// The first contender has the free calls.
void compare(const hc::Grid& grid, const char* title, Index steps, int rounds,
             std::vector<Contender> contenders) {
  contenders[0].work();
  const double memory = memory_bytes("VmRSS:");
  alternate(contenders, rounds);
  const double growth = memory_bytes("VmRSS:") / memory;
  if (grid.rank() != 0) return;
  const auto updates = static_cast<double>(hc::Box{{}, grid.cells()}.count() * steps);
  std::printf("\n%s (memory with the Program: %.3f times)\n", title, growth);
  for (const Contender& contender : contenders) {
    const std::vector<double> gain = ratios(contenders[0], contender);
    std::printf("  %-24s %6.0f M updates/s   %.2f (%.2f to %.2f)\n", contender.name.c_str(),
                updates / median(contender.seconds) / 1e6, median(gain), quantile(gain, 0.25),
                quantile(gain, 0.75));
  }
}

std::vector<hc::Point> random_points(int count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> anywhere;
  std::vector<hc::Point> points(count);
  for (hc::Point& point : points) point = {anywhere(random), anywhere(random), anywhere(random)};
  return points;
}

void compare_heat(const hc::Grid& grid, Index steps, int rounds) {
  const hc::Field<double> u = smooth_field(grid);
  const hc::Field<double> next = u.like("next");
  const hc::Probes probes(grid, random_points(1000));
  std::vector<double> values;
  std::array programs{hc::Program(grid), hc::Program(grid)};
  for (hc::Program& step : programs) {
    step.apply("diffuse", hc::read(u, hc::star(1)), hc::write(next), Diffuse<double>{});
    step.swap_values(u, next);
  }
  programs[0].sample(probes, u, [&](std::int64_t, std::span<const double> sampled) {
    values.assign(sampled.begin(), sampled.end());
  });
  const auto free_calls = [&](bool samples) {
    for (Index n = 0; n < steps; ++n) {
      heat_step(u, next);
      if (samples) probes.sample(u, values);
    }
  };
  compare(grid, "Heat", steps, rounds,
          {{"free calls, 1000 probes", [&] { free_calls(true); }},
           {"Program, 1000 probes", [&] { programs[0].run(steps); }},
           {"free calls, no probes", [&] { free_calls(false); }},
           {"Program, no probes", [&] { programs[1].run(steps); }}});
}

/// The step that `stencils(apply)` and a swap of `swapped`, if any, make up.
template <class Stencils>
void compare_step(const hc::Grid& grid, const char* title, Index steps, int rounds,
                  const Stencils& stencils, const std::vector<hc::AnyField>& swapped) {
  hc::Program step(grid);
  stencils([&](const auto&... stencil) { step.apply(stencil...); });
  if (!swapped.empty()) step.swap_values(swapped[0], swapped[1]);
  const auto free_calls = [&] {
    for (Index n = 0; n < steps; ++n) {
      stencils([](const auto&... stencil) { hc::apply(stencil...); });
      if (!swapped.empty()) hc::swap_values(swapped[0], swapped[1]);
    }
  };
  compare(grid, title, steps, rounds,
          {{"free calls", free_calls}, {"Program", [&] { step.run(steps); }}});
}

template <int Radius>
struct Leapfrog {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(hc::In<float> p, hc::In<float> speed,
                                              hc::Out<float> other) const {
    float sum = -6 * Radius * p();
    for (int r = 1; r <= Radius; ++r)
      sum += (p(-r, 0, 0) + p(r, 0, 0)) + (p(0, -r, 0) + p(0, r, 0)) + (p(0, 0, -r) + p(0, 0, r));
    other() = 2 * p() - other() + speed() * sum;
  }
};

template <int Radius>
void compare_wave(const hc::Grid& grid, const char* title, Index steps, int rounds) {
  const hc::Field<float> p(grid, "p", {.halo = Radius});
  const hc::Field<float> other = p.like("other");
  const hc::Field<float> speed(grid, "speed");
  p.fill(1);
  other.fill(1);
  speed.fill(0.01F);
  const auto stencils = [&](const auto& apply) {
    apply("wave", hc::read(p, hc::star(Radius)), hc::read(speed), hc::update(other),
          Leapfrog<Radius>{});
  };
  compare_step(grid, title, steps, rounds, stencils, {p, other});
}

void run(Index n, int rounds) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const Index steps = std::max<Index>(32, 100'000'000 / (n * n * n));
  if (grid.rank() == 0) {
    std::printf("%ld^3 cells, %d ranks. Medians of %d rounds, and the gain (quartiles)\n",
                static_cast<long>(n), grid.size(), rounds);
  }
  compare_heat(grid, steps, rounds);
  compare_wave<2>(grid, "Wave, 13 points", steps, rounds);
  compare_wave<4>(grid, "Wave, 25 points", steps, rounds);
  const yee::Cavity cavity(grid);
  compare_step(grid, "Maxwell on Yee's grid", steps / 2, rounds,
               [&](const auto& apply) { cavity.step(0.5, apply); }, {});
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  return benchmark::main_with_size(argc, argv, 384, benchmark::run);
}
