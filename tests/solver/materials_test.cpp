#include "../../benchmarks/materials.hpp"

#include <cmath>

#include "runtime/communicator.hpp"
#include "support/counters.hpp"
#include "support/walls.hpp"

namespace {

using Scalars = hc::Field<double>;

/// The root mean square by cells of div(beta grad u) - sigma u - f, with beta at the centres.
double material_residual(const Scalars& u, const Scalars& f, const Scalars& beta,
                         const Scalars& sigma, double imbalance = 0) {
  double squares = 0;
  hc::reduce(
      "check", hc::read(u, hc::star(1)), hc::read(f), hc::read(beta, hc::star(1)), hc::read(sigma),
      hc::position(), hc::sum_into(squares),
      KOKKOS_LAMBDA(hc::In<double> v, hc::In<double> g, hc::In<double> b, hc::In<double> s,
                    hc::Position p, hc::Out<double> square) {
        double r = imbalance - s() * v() - g();
        for (int axis = 0; axis < 3; ++axis) {
          const double half = p.along(axis).width / 2;
          r += ((v.along(axis, 1) - v()) /
                    (half / b() + (p.along(axis).upper - half) / b.along(axis, 1)) +
                (v.along(axis, -1) - v()) /
                    (half / b() + (p.along(axis).lower - half) / b.along(axis, -1))) /
               (2 * half);
        }
        square() = r * r;
      });
  return std::sqrt(squares / static_cast<double>(u.domain().count()));
}

/// Voxels of two kinds at random, with random walls.
std::vector<double> solve_random_material(MPI_Comm comm, Ranks ranks, unsigned seed) {
  constexpr std::array<hc::Index3, 4> sizes{{{29, 26, 23}, {77, 62, 1}, {3, 5, 2}, {12, 41, 9}}};
  hc::GridOptions options{.cells = sizes[seed % 4],
                          .periodic = {seed % 3 == 0, seed % 6 == 3, seed % 2 == 1},
                          .ranks = ranks};
  if (seed % 4 == 3) options.y = [](double s) { return s + 3 * s * s; };
  const hc::Grid grid(comm, options);
  const Scalars u(grid, "u");
  const Scalars f(grid, "f");
  const Scalars beta(grid, "beta");
  const Scalars sigma(grid, "sigma");
  if (seed != 4) set_random_walls(u, seed);
  f.fill(Noise{});
  beta.fill(KOKKOS_LAMBDA(hc::Position p) {
    return noise_at(p.i / 3, p.j / 2, p.k / 3) > 0.4 ? 1e3 : 1;
  });
  hc::SolveOptions how{.beta = beta, .remove_imbalance = true};
  if (seed % 5 == 2) {
    sigma.fill(KOKKOS_LAMBDA(hc::Position p) { return p.x < 0.5 ? 0 : 300 * p.y; });
    how.sigma = sigma;
  }
  const double of_zero = material_residual(u, f, beta, sigma);
  const hc::Convergence result = hc::PoissonSolver(grid).solve(u, f, how);
  EXPECT_LE(result.iterations, 60);
  EXPECT_LT(material_residual(u, f, beta, sigma, result.imbalance), 1e-8 * of_zero);
  return all_values(u);
}

MPI_TEST(Materials, RandomOnesAreSolvedWithTheSameBitsOnEverySplit, {3, 1, 1}, {2, 5, 1}) {
  for (unsigned seed = ranks[1] == 1 ? 0 : 4; seed < (ranks[1] == 1 ? 4 : 8); ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<double> shared = solve_random_material(comm, ranks, seed);
    if (hc::detail::rank_in(comm) == 0) {
      EXPECT_TRUE(all_same_bits(shared, solve_random_material(MPI_COMM_SELF, {1, 1, 1}, seed)));
    }
  }
}

MPI_TEST(PoissonLarge, SpheresOfAnyContrastTakeFewIterations, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {48, 48, 48}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Scalars u(grid, "u");
  const Scalars f(grid, "f");
  const Scalars beta(grid, "beta");
  u.set_boundary(hc::dirichlet(0.0));
  f.fill(1);
  for (const double contrast : {0.0, 1e4, 1e-4}) {
    contrast == 0 ? benchmark::fill_smooth(beta) : benchmark::fill_spheres(beta, contrast);
    u.fill(0);
    EXPECT_LE(solver.solve(u, f, {.beta = beta, .tolerance = 1e-8}).iterations,
              contrast == 0 ? 15 : 30);
    EXPECT_LT(material_residual(u, f, beta, Scalars(grid, "none")), 1.01e-8);
  }
}

MPI_TEST(Materials, AVoxelOnAWallPinsNoGrainBesideItAndAHugeSigmaHidesNothing, {1, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {16, 16, 16}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Scalars u(grid, "u");
  const Scalars f(grid, "f");
  const Scalars field(grid, "field");
  u.set_boundary(hc::dirichlet(300.0));
  f.fill(-1);
  field.fill(KOKKOS_LAMBDA(hc::Position p) { return noise_at(p.i, p.j, p.k) > 0.6 ? 1e8 : 1; });
  EXPECT_LE(solver.solve(u, f, {.beta = field}).iterations, 50);

  field.fill(KOKKOS_LAMBDA(hc::Position p) {
    return p.i / 4 == 1 && p.j / 4 == 1 && p.k / 4 == 1 ? 1e12 : 0;
  });
  f.fill(KOKKOS_LAMBDA(hc::Position p) {
    return p.i / 4 == 1 && p.j / 4 == 1 && p.k / 4 == 1 ? -301e12 : 0;
  });
  const auto total_at = [&](double tolerance) {
    u.fill(0);
    solver.solve(u, f, {.sigma = field, .tolerance = tolerance});
    return hc::sum(u);
  };
  EXPECT_NEAR(total_at(1e-10), total_at(1e-20), 1e-4);
}

MPI_TEST(Materials, AThinWallOnFacesHoldsItsJump, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {20, 9, 8}, .ranks = ranks});
  const Scalars u(grid, "u");
  u.fill(1);
  const hc::FaceFields beta = hc::harmonic_means(u);
  beta[0].fill(KOKKOS_LAMBDA(hc::Position p) { return p.i == 7 ? 1e-6 : 1; });
  u.set_boundary(hc::dirichlet(0.0), hc::Wall::x_lower);
  u.set_boundary(hc::dirichlet(1.0), hc::Wall::x_upper);
  EXPECT_LE(hc::PoissonSolver(grid).solve(u, Scalars(grid, "f"), {.beta = beta}).iterations, 25);
  const double flux = 1 / (0.95 + 0.05 / 1e-6);
  const std::vector<double> values = all_values(u);
  EXPECT_NEAR(values[6], 0.325 * flux, 1e-12);
  EXPECT_NEAR(values[7], 1 - 0.625 * flux, 1e-12);
}

MPI_TEST(Materials, ConvergeAtSecondOrderWithRobinWalls, {1, 2, 1}) {
  const auto error_on = [&](Index n) {
    const hc::Grid grid(comm,
                        {.cells = {n, n, 1}, .periodic = {false, false, true}, .ranks = ranks});
    const auto exact = [](hc::Position p) { return std::exp(p.x + p.y); };
    const Scalars u(grid, "u");
    const Scalars f(grid, "f");
    f.fill(1);
    const hc::FaceFields beta = hc::harmonic_means(f);
    for (int wall = 0; wall < 4; ++wall)
      u.set_boundary(
          hc::robin(3, 1, [&](hc::Position p) { return (wall % 2 == 0 ? 2 : 4) * exact(p); }),
          static_cast<hc::Wall>(wall));
    for (const Scalars& faces : beta)
      faces.fill_from_host([](hc::Position p) { return 1 + p.x * p.y; });
    f.fill_from_host(
        [&](hc::Position p) { return (2 * (1 + p.x * p.y) + p.x + p.y - 5) * exact(p); });
    hc::PoissonSolver(grid).solve(u, f, {.beta = beta, .shift = 5});
    return hc::query(u, {{0.5, 0.5, 0.5}}).at(0) - std::exp(1.0);
  };
  EXPECT_NEAR(std::log2(error_on(32) / error_on(64)), 2, 0.1);
}

MPI_TEST(Materials, ASolverFollowsEveryChangeAndRefusesBadCoefficients, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {12, 10, 8}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Scalars u(grid, "u");
  const Scalars f(grid, "f");
  const Scalars beta(grid, "beta");
  const Scalars sigma(grid, "sigma");
  f.fill(Noise{});
  u.set_boundary(hc::dirichlet(1.0), hc::Wall::y_upper);
  const auto expect_as_new = [&](const hc::SolveOptions& options) {
    u.fill(0);
    hc::PoissonSolver(grid).solve(u, f, options);
    const std::vector<double> expected = all_values(u);
    u.fill(0);
    solver.solve(u, f, options);
    EXPECT_TRUE(all_same_bits(all_values(u), expected));
  };
  beta.fill(Labels{});
  expect_as_new({.beta = beta});
  if (!steps_allocate()) {
    const hc::SolveOptions options{.beta = beta};
    u.fill(0);
    EXPECT_EQ(Counters::during([&] { solver.solve(u, f, options); }).allocations, 0);
  }
  expect_as_new({.beta = beta, .shift = 1e6});
  beta.fill(2);
  expect_as_new({.beta = beta, .shift = 1e6});
  expect_as_new({.beta = 3.0, .sigma = beta});
  expect_as_new({.beta = beta, .sigma = beta});
  expect_as_new({.beta = 2.0});
  EXPECT_LT(material_residual(u, f, beta, sigma), 1e-9);
  expect_as_new({.beta = 3.0});
  u.set_boundary(hc::robin(1, 2, 3.0));
  expect_as_new({.beta = 3.0});

  EXPECT_ERROR("beta must be finite and above 0, but field 'sigma' has values down to 0",
               solver.solve(u, f, {.beta = sigma}));
  EXPECT_ERROR("sigma must be finite and 0 or more, but field 'f'",
               solver.solve(u, f, {.beta = beta, .sigma = f}));
  EXPECT_ERROR("beta must be finite and above 0, but is -1", solver.solve(u, f, {.beta = -1.0}));
  EXPECT_ERROR("at location x_face",
               solver.solve(u, f, {.beta = hc::FaceFields{beta, beta, beta}}));
  sigma.fill(INFINITY);
  EXPECT_ERROR("NaN or infinite", solver.solve(u, f, {.beta = sigma}));
  expect_as_new({.beta = beta});
  const Scalars loose(grid, "loose");
  EXPECT_THROW(solver.solve(loose, beta, {.beta = beta}), hc::Unbalanced);
}

}  // namespace
