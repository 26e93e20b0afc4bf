// Ripples in a square basin: the wave equation for the water's height h and its velocity v.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <halocart/halocart.hpp>
namespace hc = halocart;

constexpr int cells = 256;
constexpr double dx = 1.0 / cells;
constexpr double dt = 0.002;  // stable up to dx / sqrt(2)

KOKKOS_INLINE_FUNCTION double laplacian(hc::In<double> f) {
  return (f(-1, 0, 0) + f(1, 0, 0) + f(0, -1, 0) + f(0, 1, 0) - 4 * f()) / (dx * dx);
}

void accelerate_half_step(const hc::Field<double>& height, const hc::Field<double>& velocity) {
  hc::apply(
      "accelerate", hc::read(height, hc::star(1)), hc::update(velocity),
      KOKKOS_LAMBDA(hc::In<double> h, hc::Out<double> v) { v() += dt / 2 * laplacian(h); });
}

void take_step(const hc::Field<double>& height, const hc::Field<double>& velocity) {
  accelerate_half_step(height, velocity);
  hc::apply(
      "move", hc::update(height), hc::read(velocity),
      KOKKOS_LAMBDA(hc::Out<double> h, hc::In<double> v) { h() += dt * v(); });
  accelerate_half_step(height, velocity);
}

void report(double time, const hc::Field<double>& height, const hc::Field<double>& velocity,
            const hc::Probes& probes) {
  const double volume = hc::sum(height) * dx * dx;
  double energy = 0;
  hc::reduce(
      "energy", hc::read(height, hc::star(1)), hc::read(velocity), hc::sum_into(energy),
      KOKKOS_LAMBDA(hc::In<double> h, hc::In<double> v, hc::Out<double> term) {
        term() = (v() * v() - h() * laplacian(h)) / 2 * dx * dx;
      });
  const std::vector<double> levels = probes.sample(height);
  if (height.grid().rank() != 0) return;
  std::printf("t = %.1f  volume = %.10f  energy = %.4f  probes = %7.4f %7.4f\n", time, volume,
              energy, levels[0], levels[1]);
}

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  if (argc < 3) {
    std::fputs("usage: ripples LAST_STEP SAVE_AS [RESTART_FROM]\n", stderr);
    return 2;
  }
  const std::int64_t last_step = std::stoll(argv[1]);

  hc::Grid grid(MPI_COMM_WORLD, {.cells = {cells, cells, 1}, .periodic = {false, false, true}});
  hc::Field<double> height(grid, "height");
  hc::Field<double> velocity(grid, "velocity");
  height.set_boundary(hc::neumann(0.0));
  hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.9, 0.4, 0.5}});

  hc::Metadata now;  // the step and the time, both 0
  if (argc > 3) {
    now = hc::read_checkpoint(argv[3], {height, velocity});
  } else {
    height.fill(KOKKOS_LAMBDA(hc::Position p) {
      const double r2 = (p.x - 0.3) * (p.x - 0.3) + (p.y - 0.4) * (p.y - 0.4);
      return std::exp(-r2 / (0.05 * 0.05));
    });
  }

  while (now.step < last_step) {
    take_step(height, velocity);
    ++now.step;
    now.time += dt;
    if (now.step % 100 == 0) report(now.time, height, velocity, probes);
  }
  hc::write_checkpoint(argv[2], {height, velocity}, now);
}
