// What a checkpoint every few seconds adds to a run of heat steps, written as usual and in the
// background.
//
//   benchmark-background [cells along each axis] [rounds]

#include <filesystem>

#include "measure.hpp"

namespace hc = halocart;
namespace fs = std::filesystem;

namespace {

void run(hc::Index cells, int rounds) {
  constexpr double seconds_apart = 5;
  constexpr int steps_at_once = 8;
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {cells, cells, cells}});
  const hc::Field<double> u = benchmark::smooth_field(grid);
  const hc::Field<double> next = u.like("next");
  const auto some_steps = [&] { benchmark::heat_steps(u, next, steps_at_once); };
  benchmark::repeated(some_steps, 30)();  // until the tiles are chosen
  int calls = static_cast<int>(seconds_apart / benchmark::seconds_of(some_steps)) + 1;
  MPI_Bcast(&calls, 1, MPI_INT, 0, MPI_COMM_WORLD);

  // Each file replaces the one before, as in a run that keeps a few.
  const fs::path path = "benchmark-background.tmp";
  hc::BackgroundWriter writer;
  std::vector<double> starting;
  std::vector<double> completing;
  const auto go_on = [&] {
    double seconds = 0;
    for (int n = 0; n < calls; ++n) {
      some_steps();
      seconds += benchmark::seconds_of([&] { writer.poll(); });
    }
    return seconds + benchmark::seconds_of([&] { writer.wait(); });
  };
  const auto as_usual = [&] {
    hc::write_checkpoint(path.string() + "2", u);
    go_on();
  };
  const auto in_background = [&] {
    starting.push_back(benchmark::seconds_of([&] { writer.write_checkpoint(path, u); }));
    completing.push_back(go_on());
  };
  std::vector<benchmark::Contender> contenders{
      {"none", go_on}, {"background", in_background}, {"usual", as_usual}};
  benchmark::alternate(contenders, rounds);
  if (grid.rank() != 0) return;
  fs::remove(path);
  fs::remove(path.string() + "2");
  std::printf("%d steps take %.2f s on %d ranks; with one checkpoint:\n", calls * steps_at_once,
              benchmark::median(contenders[0].seconds), grid.size());
  for (const benchmark::Contender& contender : std::span(contenders).subspan(1)) {
    const std::vector<double> ratios = benchmark::ratios(contender, contenders[0]);
    std::printf("%-10s %.3f times as long (%.3f to %.3f)\n", contender.name.c_str(),
                benchmark::median(ratios), benchmark::quantile(ratios, 0),
                benchmark::quantile(ratios, 1));
  }
  std::printf("The steps stand still for %.3f s to start a write, and %.3f s to complete it.\n",
              benchmark::median(starting), benchmark::median(completing));
}

}  // namespace

int main(int argc, char** argv) { return benchmark::main_with_size(argc, argv, 384, run); }
