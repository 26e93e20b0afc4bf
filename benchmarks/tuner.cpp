// Times every plan of a list, and starts the tuner from the worst. Its choice then takes turns with
// the best of the list.
//
//   benchmark-tuner [CELLS_PER_AXIS [ROUNDS]]

#include "../apps/wave/scheme.hpp"
#include "grid/grid_state.hpp"
#include "kernels/lattice.hpp"
#include "measure.hpp"
#include "stencil/plans.hpp"

namespace benchmark {
namespace {

using hc::Index;
using hc::detail::Fetching;
using hc::detail::SweepPlan;

constexpr int tuning_steps = 60;

void compare(const char* title, const hc::Grid& grid, int rounds,
             const std::function<void()>& step) {
  hc::detail::GridState& state = hc::detail::state_of(grid);
  const auto contender = [&](const SweepPlan& plan, bool tunes) {
    return Contender{words_for(plan), [&state, &step, plan, tunes] {
                       state.workspace<hc::detail::FirstPlan>().of_sweeps = plan;
                       state.thresholds.tunes = tunes;
                       step();
                       step();
                     }};
  };
  std::vector<SweepPlan> plans;
  std::vector<Contender> all;
  for (const Index rows : {2, 8, 16, 32, 64, 192}) {
    for (const bool streams : {false, true}) {
      for (const Fetching fetching : {Fetching::nothing, Fetching::own_row, Fetching::next_row})
        all.push_back(contender(plans.emplace_back(SweepPlan{rows, streams, fetching}), false));
    }
  }
  alternate(all, 1);
  // All ranks take the first one's choice.
  const auto [fastest, slowest] = std::ranges::minmax_element(all, {}, &Contender::seconds);
  std::array<Index, 2> chosen{fastest - all.begin(), slowest - all.begin()};
  MPI_Bcast(chosen.data(), 2, MPI_INT64_T, 0, MPI_COMM_WORLD);

  std::vector<Contender> three{contender(plans[chosen[0]], false),
                               contender(plans[chosen[1]], false),
                               contender(plans[chosen[1]], true)};
  for (int n = 0; n < tuning_steps / 2; ++n) three[2].work();
  alternate(three, rounds);
  if (grid.rank() != 0) return;
  const std::vector<double> tuned = ratios(three[0], three[2]);
  std::printf("\n%s\n  best:  %s\n  worst: %s, at %.2f of its speed\n", title,
              three[0].name.c_str(), three[1].name.c_str(), median(ratios(three[0], three[1])));
  std::printf("  tuned from the worst, after %d steps: %.2f (%.2f to %.2f)\n", tuning_steps,
              median(tuned), quantile(tuned, 0.25), quantile(tuned, 0.75));
}

void compare_heat(const hc::Grid& grid, int rounds) {
  const hc::Field<double> u = smooth_field(grid);
  const hc::Field<double> next = u.like("next");
  compare("Heat", grid, rounds, [&] { heat_step(u, next); });
}

void compare_wave(const hc::Grid& grid, int rounds) {
  const hc::Field<double> p(grid, "p", {.halo = wave::radius});
  const hc::Field<double> other = p.like("other");
  const hc::Field<double> squared_speed(grid, "squared speed");
  for (const hc::Field<double>& field : {p, other, squared_speed}) field.fill(1);
  hc::Program step(grid);
  wave::leapfrog(step, p, other, squared_speed, wave::Laplacian<double, true>({1, 1, 1}, 0.25));
  step.swap_values(p, other);
  hc::detail::state_of(grid).thresholds.time_tile = {1};
  compare("Wave, 25 points", grid, rounds, [&] { step.run(1); });
}

void compare_lattice(const hc::Grid& grid, int rounds) {
  const hc::Field<double> now(grid, "now", {.components = lattice::count});
  const hc::Field<double> next = now.like("next");
  now.fill(1);
  compare("D3Q19, on half as many cells along each axis", grid, rounds,
          [&] { lattice::step(now, next, 1.2); });
}

void run(Index n, int rounds) {
  compare_heat(hc::Grid(MPI_COMM_WORLD, {.cells = {n, n, n}}), rounds);
  compare_wave(hc::Grid(MPI_COMM_WORLD, {.cells = {n, n, n}}), rounds);
  compare_lattice(
      hc::Grid(MPI_COMM_WORLD, {.cells = {n / 2, n / 2, n / 2}, .periodic = {true, true, true}}),
      rounds);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  return benchmark::main_with_size(argc, argv, 384, benchmark::run);
}
