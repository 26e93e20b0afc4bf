// Fills a field with x^2 + y^2, and reads it at one point.

#include <cstdio>
#include <vector>

#include <halocart/halocart.hpp>
namespace hc = halocart;

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  hc::Grid grid(MPI_COMM_WORLD, {.cells = {64, 64, 1}, .periodic = {false, false, true}});

  hc::Field<double> f(grid, "f");
  f.fill(KOKKOS_LAMBDA(hc::Position p) { return p.x * p.x + p.y * p.y; });

  hc::Probes probes(grid, {{0.3, 0.5, 0.5}});
  const std::vector<double> values = probes.sample(f);
  if (grid.rank() == 0) std::printf("f = %.17g, owners: %d\n", values[0], probes.owner_count(0));
}
