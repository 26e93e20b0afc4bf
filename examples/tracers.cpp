// Tracer particles in a vortex. Each rank keeps its own particles wherever they drift, and asks for
// the velocity there with `query`. After one turn they are back where they started.

#include <cmath>
#include <cstdio>
#include <numbers>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

/// `velocities` has three numbers for each point.
std::vector<hc::Point> moved(std::vector<hc::Point> points, const std::vector<double>& velocities,
                             double dt) {
  for (std::size_t n = 0; n < points.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) points[n][axis] += dt * velocities[3 * n + axis];
  }
  return points;
}

}  // namespace

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  hc::Grid grid(MPI_COMM_WORLD,
                {.cells = {32, 32, 32}, .lower = {-1, -1, -1}, .periodic = {false, false, true}});

  // A staggered velocity: a turn about the z axis, and a drift along it through the periodic ends.
  hc::Field<double> u(grid, "u", {.location = hc::Location::x_face});
  hc::Field<double> v(grid, "v", {.location = hc::Location::y_face});
  hc::Field<double> w(grid, "w", {.location = hc::Location::z_face});
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return -p.y; });
  v.fill(KOKKOS_LAMBDA(hc::Position p) { return p.x; });
  w.fill(0.5);

  const double height = 1.0 * grid.rank() / grid.size();
  const std::vector<hc::Point> start = hc::points_on_line({0.1, 0, height}, {0.9, 0, height}, 100);
  std::vector<hc::Point> particles = start;

  const int steps = 200;
  const double dt = 2 * std::numbers::pi / steps;
  for (int step = 0; step < steps; ++step) {  // the midpoint rule
    const std::vector<hc::Point> halfway =
        moved(particles, hc::query({u, v, w}, particles), dt / 2);
    particles = moved(particles, hc::query({u, v, w}, halfway), dt);
  }

  double miss = 0;
  for (std::size_t n = 0; n < start.size(); ++n) {
    miss = std::max(miss, std::hypot(particles[n][0] - start[n][0], particles[n][1] - start[n][1]));
  }
  MPI_Allreduce(MPI_IN_PLACE, &miss, 1, MPI_DOUBLE, MPI_MAX, grid.comm());
  if (grid.rank() == 0) std::printf("After one turn, the largest miss is %.3g\n", miss);
}
