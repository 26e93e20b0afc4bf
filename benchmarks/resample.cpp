// How the time and the memory of `resample` grow with the grid.
//
//   benchmark-resample [the most cells along each axis] [rounds]

#include "measure.hpp"

namespace hc = halocart;

namespace {

void run(hc::Index most, int rounds) {
  const auto cube = [](hc::Index cells) {
    return benchmark::smooth_field(hc::Grid(MPI_COMM_WORLD, {.cells = {cells, cells, cells}}));
  };
  for (const hc::Index cells : {most / 4, most / 2, most}) {
    const hc::Field<double> coarse = cube(cells * 2 / 3);
    const hc::Field<double> fine = cube(cells);
    const double memory = benchmark::memory_bytes("VmRSS:");
    std::vector<benchmark::Contender> ways{{"up", [&] { hc::resample(coarse, fine); }},
                                           {"down", [&] { hc::resample(fine, coarse); }}};
    benchmark::alternate(ways, rounds);
    const auto count = static_cast<double>(fine.domain().count());
    const double extra = (benchmark::memory_bytes("VmHWM:") - memory) / (8 * count);
    if (fine.grid().rank() != 0) continue;
    std::printf(
        "%4ld^3: %.1f ns a fine cell up, %.1f down; at its peak %.2f times the fine field's "
        "memory\n",
        static_cast<long>(cells), benchmark::median(ways[0].seconds) / count * 1e9,
        benchmark::median(ways[1].seconds) / count * 1e9, extra);
  }
}

}  // namespace

int main(int argc, char** argv) { return benchmark::main_with_size(argc, argv, 384, run); }
