// Advection and diffusion in implicit steps, by the trapezoidal rule and hc::solve. It prints the
// iterations of a step and the error, on finer and finer grids, as CSV.

#include <cmath>
#include <cstdio>
#include <numbers>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

constexpr double speed = 1;  // along x
constexpr double diffusivity = 0.05;

/// out = in + dt * (diffusivity * laplacian(in) - speed * d(in)/dx)
void step_forward(const hc::Field<double>& in, const hc::Field<double>& out, double dt, double h) {
  hc::apply(
      "transport", hc::read(in, hc::star(1)), hc::write(out),
      KOKKOS_LAMBDA(hc::In<double> u, hc::Out<double> next) {
        const double around =
            u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1);
        next() = u() + dt * (diffusivity * (around - 6 * u()) / (h * h) -
                             speed * (u(1, 0, 0) - u(-1, 0, 0)) / (2 * h));
      });
}

/// Returns the iterations of the last step.
int advance(const hc::Field<double>& u, hc::Index steps, double dt, double h) {
  const hc::Field<double> known(u.grid(), "known");
  const auto backward = [&](const hc::Field<double>& in, const hc::Field<double>& out) {
    step_forward(in, out, -dt / 2, h);
  };
  const hc::Multigrid multigrid(u, {.beta = diffusivity * dt / 2, .shift = 1});
  hc::Convergence result;
  for (hc::Index step = 0; step < steps; ++step) {
    step_forward(u, known, dt / 2, h);
    result = hc::solve(backward, u, known, {.preconditioners = {multigrid}});
  }
  return result.iterations;
}

/// A wave that drifts and fades, between walls in z that have the value 1.
double exact(hc::Position p, double time) {
  constexpr double pi = std::numbers::pi;
  return 1 + std::exp(-5 * pi * pi * diffusivity * time) * std::sin(2 * pi * (p.x - speed * time)) *
                 std::sin(pi * p.z);
}

}  // namespace

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  for (const hc::Index n : {12, 24, 48}) {
    const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}, .periodic = {true, true, false}});
    const hc::Field<double> u(grid, "u");
    u.set_boundary(hc::dirichlet(1.0));
    u.fill_from_host([](hc::Position p) { return exact(p, 0); });
    const double h = 1 / static_cast<double>(n);
    const int iterations = advance(u, n / 6, 2 * h, h);

    const hc::Field<double> error(grid, "error");
    error.fill_from_host([](hc::Position p) { return exact(p, 1.0 / 3); });
    hc::apply(
        "error", hc::read(u), hc::update(error),
        KOKKOS_LAMBDA(hc::In<double> found, hc::Out<double> e) { e() -= found(); });
    const double largest = std::max(hc::max(error), -hc::min(error));
    if (grid.rank() == 0)
      std::printf("%s%ld,%d,%.3e\n", n == 12 ? "cells,iterations,error\n" : "",
                  static_cast<long>(n), iterations, largest);
  }
}
