// Tracer particles in a vortex. After one turn they are back where they started.

#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>

#include <halocart/halocart.hpp>
namespace hc = halocart;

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

  hc::Particles tracers(grid, "tracers", {"u", "v", "w", "dx", "dy", "dz", "start"});
  std::vector<hc::Point> points;
  if (grid.rank() == 0) points = hc::points_on_line({0.1, 0, 0}, {0.9, 0, 0.5}, 100);
  std::vector<std::int64_t> ids(points.size());
  std::iota(ids.begin(), ids.end(), 0);
  tracers.add(ids, points);

  const int start = tracers.property("start");
  tracers.apply("remember", KOKKOS_LAMBDA(hc::Particle p) { p[start] = p.x; });

  const int steps = 200;
  const double dt = 2 * std::numbers::pi / steps;
  for (int step = 0; step < steps; ++step) {
    for (const hc::runge_kutta::Stage& stage : hc::runge_kutta::ssp2) {
      tracers.sample({u, v, w}, {"u", "v", "w"});
      tracers.apply(
          "move", KOKKOS_LAMBDA(hc::Particle p) {
            for (int axis = 0; axis < 3; ++axis)
              p.along(axis) = stage(p.along(axis), p[3 + axis], dt * p[axis]);
          });
    }
  }

  double squared_miss = 0;
  tracers.reduce(
      "miss", hc::max_into(squared_miss), KOKKOS_LAMBDA(hc::Particle p, hc::Out<double> term) {
        term() = (p.x - p[start]) * (p.x - p[start]) + p.y * p.y;
      });
  hc::write_checkpoint("vortex.h5", {u, v, w, tracers});
  if (grid.rank() == 0)
    std::printf("After one turn, the largest miss is %.3g\n", std::sqrt(squared_miss));
}
