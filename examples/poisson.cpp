// Solves a Poisson problem with a known solution on finer and finer grids, with a different kind of
// wall on each axis, and prints the iterations and the error as CSV.
//
//   mpiexec -n 2 example-poisson [most cells along an axis]

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

constexpr double pi = std::numbers::pi;

double exact(hc::Position p) { return std::exp(p.x + std::sin(2 * pi * p.y) + p.z); }

double laplacian_of_exact(hc::Position p) {
  const double cosine = std::cos(2 * pi * p.y);
  return exact(p) * (2 + 4 * pi * pi * (cosine * cosine - std::sin(2 * pi * p.y)));
}

double largest_difference(const hc::Field<double>& a, const hc::Field<double>& b) {
  double largest = 0;
  hc::reduce(
      "error", hc::read(a), hc::read(b), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double> x, hc::In<double> y, hc::Out<double> error) {
        error() = x() > y() ? x() - y() : y() - x();
      });
  return largest;
}

}  // namespace

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  const hc::Index most = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 128;
  for (hc::Index n = 16; n <= most; n *= 2) {
    hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}, .periodic = {false, true, false}});
    hc::Field<double> u(grid, "u");
    hc::Field<double> f(grid, "f");
    f.fill_from_host(laplacian_of_exact);

    u.set_boundary(hc::dirichlet(exact));
    u.set_boundary(hc::neumann(exact), hc::Wall::z_upper);
    hc::PoissonSolver solver(grid);
    hc::Convergence result = solver.solve(u, f, {.tolerance = 1e-10});

    f.fill_from_host(exact);
    const double error = largest_difference(u, f);
    if (grid.rank() != 0) continue;
    if (n == 16) std::puts("cells,iterations,relative_residual,error");
    std::printf("%ld,%d,%.2e,%.4e\n", static_cast<long>(n), result.iterations,
                result.relative_residual, error);
  }
}
