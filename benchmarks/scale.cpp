// One rank's set-up for ever more ranks, computed in one process: 64^3 cells a rank, a halo with
// corners, and 1,000 probes in its block.
//
//   benchmark-scale

#include "base/stopwatch.hpp"
#include "geometry/routes.hpp"
#include "measure.hpp"

int main() {
  using namespace halocart;
  using namespace halocart::detail;
  std::printf("%10s %18s %12s %12s\n", "ranks", "split and axes, us", "halos, us", "probes, us");
  for (const int parts : {3, 10, 100}) {
    const Index n = Index{64} * parts;
    std::array<std::vector<double>, 3> seconds;
    std::size_t found = 0;
    for (int round = 0; round < 51; ++round) {
      double start = clock_seconds();
      const auto lap = [&](int stage) {
        seconds[stage].push_back(clock_seconds() - start);
        start = clock_seconds();
      };
      const Geometry geometry{make_axes({.cells = {n, n, n}}),
                              Split::even({n, n, n}, choose_parts({n, n, n}, parts * parts * parts,
                                                                  {parts, parts, 0}))};
      lap(0);
      const Widths one{{{1, 1}, {1, 1}, {1, 1}}};
      found += make_routes(geometry, {1, 1, 1}, Location::cell, {{}, one, one}).neighbours.size();
      lap(1);
      for (const Point& point : points_on_line({1, 1, 1}, {2, 2, 2}, 1000))
        found +=
            geometry
                .owners(
                    geometry.locate({point[0] / parts, point[1] / parts, point[2] / parts}).value())
                .count;
      lap(2);
    }
    if (found < std::size_t{51} * 1026) return 1;
    std::printf("%10d %18.1f %12.1f %12.1f\n", parts * parts * parts,
                1e6 * benchmark::median(seconds[0]), 1e6 * benchmark::median(seconds[1]),
                1e6 * benchmark::median(seconds[2]));
  }
}
