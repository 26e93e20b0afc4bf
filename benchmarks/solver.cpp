// The solver's iterations and time, set-up included, between Dirichlet walls.
//
//   benchmark-solver [cells along an axis] [spheres] [seed]

#include "materials.hpp"
#include "measure.hpp"

namespace hc = halocart;

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const hc::Index n = benchmark::argument(argc, argv, 1, 128);
  const auto spheres = static_cast<int>(benchmark::argument(argc, argv, 2, 200));
  const auto seed = static_cast<unsigned>(benchmark::argument(argc, argv, 3, 1));
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> f(grid, "f");
  const hc::Field<double> beta(grid, "beta");
  u.set_boundary(hc::dirichlet(0.0));
  f.fill(1);
  for (const double contrast : {0.0, 1e4, 1e-4}) {
    contrast == 0 ? benchmark::fill_smooth(beta)
                  : benchmark::fill_spheres(beta, contrast, spheres, seed);
    const hc::PoissonSolver solver(grid);
    hc::Convergence result;
    std::array<double, 2> seconds{};
    for (double& time : seconds) {
      u.fill(0);
      time = benchmark::seconds_of(
          [&] { result = solver.solve(u, f, {.beta = beta, .tolerance = 1e-8}); });
    }
    // Before its first iteration, the solver computes the residual from u.
    const double true_residual =
        solver.solve(u, f, {.beta = beta, .tolerance = 1}).relative_residual;
    const double filled = (hc::sum(beta) / static_cast<double>(n * n * n) - 1) / (contrast - 1);
    if (grid.rank() != 0) continue;
    contrast == 0 ? std::printf("%-32s", "smooth")
                  : std::printf("spheres of %-6g in %.1f%%      ", contrast, 100 * filled);
    std::printf("%3d iterations, true residual %.1e; %.3f s, and %.3f s without set-up\n",
                result.iterations, true_residual, seconds[0], seconds[1]);
  }
}
