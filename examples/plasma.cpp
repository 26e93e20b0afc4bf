// An electrostatic particle-in-cell code: two cold beams of electrons among fixed ions, in units
// that make the plasma frequency 1. It prints the field's energy against time, as CSV.
//
//   mpiexec -n 2 example-plasma [the beams' speed]
//
// At speed 0 the plasma oscillates. At the default speed the two-stream instability grows fastest,
// and the field's amplitude at a rate of 1 / sqrt(8).

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

constexpr int velocity = 0;  // the first of three properties
constexpr int force = 3;
constexpr int per_cell = 8;

/// Each rank fills its own cells evenly, and displaces the electrons by a faint wave.
void add_beams(const hc::Particles& electrons, double speed) {
  const hc::Grid& grid = electrons.grid();
  const hc::Box block = grid.block();
  const auto [nx, ny, nz] = grid.cells();
  const double width = grid.upper()[0] / static_cast<double>(nx);
  std::vector<std::int64_t> ids;
  std::vector<hc::Point> positions;
  std::vector<double> values;
  for (hc::Index k = block.lower[2]; k < block.upper[2]; ++k) {
    for (hc::Index j = block.lower[1]; j < block.upper[1]; ++j) {
      for (hc::Index n = block.lower[0] * per_cell; n < block.upper[0] * per_cell; ++n) {
        const double x = (static_cast<double>(n) + 0.5) * width / per_cell;
        ids.push_back(n + nx * per_cell * (j + ny * k));
        positions.push_back({x + 1e-6 * std::sin(x), (static_cast<double>(j) + 0.5) * width,
                             (static_cast<double>(k) + 0.5) * width});
        values.insert(values.end(), {n % 2 == 0 ? speed : -speed, 0, 0, 0, 0, 0, 1.0 / per_cell});
      }
    }
  }
  electrons.add(ids, positions, values);
}

/// The force on an electron is the potential's gradient.
void find_force(const hc::Field<double>& potential, const hc::Field<double>& pull, double width) {
  hc::apply(
      "gradient", hc::read(potential, hc::star(1)), hc::write(pull),
      KOKKOS_LAMBDA(hc::In<double> phi, hc::Out<double> f) {
        f[0]() = (phi(1, 0, 0) - phi(-1, 0, 0)) / (2 * width);
        f[1]() = (phi(0, 1, 0) - phi(0, -1, 0)) / (2 * width);
        f[2]() = (phi(0, 0, 1) - phi(0, 0, -1)) / (2 * width);
      });
}

/// A leapfrog step. The first kick is half as long as the others.
void push(const hc::Particles& electrons, double kick, double dt) {
  electrons.apply(
      "push", KOKKOS_LAMBDA(hc::Particle p) {
        for (int axis = 0; axis < 3; ++axis) {
          p[velocity + axis] += kick * p[force + axis];
          p.along(axis) += dt * p[velocity + axis];
        }
      });
}

}  // namespace

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  const double speed = argc > 1 ? std::strtod(argv[1], nullptr) : std::sqrt(3.0 / 8);
  const double width = 2 * std::numbers::pi / 64;
  const double dt = 0.1;
  hc::Grid grid(MPI_COMM_WORLD, {.cells = {64, 4, 4},
                                 .upper = {64 * width, 4 * width, 4 * width},
                                 .periodic = {true, true, true}});
  hc::Field<double> excess(grid, "excess of electrons");
  hc::Field<double> potential(grid, "potential");
  hc::Field<double> pull(grid, "force", {.components = 3});
  hc::PoissonSolver solver(grid);
  hc::Particles electrons(grid, "electrons", {"u", "v", "w", "fx", "fy", "fz", "density"});
  add_beams(electrons, speed);

  if (grid.rank() == 0) std::puts("step,time,field_energy");
  for (int step = 0; step <= 300; ++step) {
    excess.fill(-1);  // the ions
    electrons.deposit("density", excess);
    solver.solve(potential, excess, {.tolerance = 1e-6, .remove_imbalance = true});
    find_force(potential, pull, width);
    electrons.sample(pull, {"fx", "fy", "fz"});
    push(electrons, step == 0 ? dt / 2 : dt, dt);
    const double energy = hc::dot(pull, pull) / 2 * width * width * width;
    if (grid.rank() == 0) std::printf("%d,%g,%.17g\n", step, step * dt, energy);
  }
}
