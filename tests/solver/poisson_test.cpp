#include <cmath>
#include <numbers>

#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

using Field = hc::Field<double>;
constexpr double pi = std::numbers::pi;

/// One letter for each wall, from x_lower on: Dirichlet, Neumann or periodic.
hc::GridOptions with_walls(hc::GridOptions options, std::string_view walls) {
  for (std::size_t axis = 0; axis < 3; ++axis) options.periodic[axis] = walls[2 * axis] == 'p';
  return options;
}

double exact(const hc::Position& p) {
  return std::sin(2 * pi * p.x + 1) * std::cos(2 * pi * p.y + 2) * std::sin(2 * pi * p.z + 3);
}

double outward_gradient(hc::Position p, int wall) {
  p.*std::array{&hc::Position::x, &hc::Position::y, &hc::Position::z}[wall / 2] += 0.25;
  return (wall % 2 == 0 ? -2 : 2) * pi * exact(p);
}

Field with_exact_walls(const hc::Grid& grid, std::string_view walls) {
  Field u(grid, "u");
  for (int n = 0; n < 6; ++n) {
    const auto wall = static_cast<hc::Wall>(n);
    if (walls[n] == 'd') u.set_boundary(hc::dirichlet(exact), wall);
    if (walls[n] == 'n')
      u.set_boundary(hc::neumann([n](hc::Position p) { return outward_gradient(p, n); }), wall);
  }
  return u;
}

Field noise_on(const hc::Grid& grid) {
  Field f(grid, "f");
  f.fill(Noise{});
  return f;
}

/// The root mean square of laplacian(u) - shift * u - (f - imbalance).
double true_residual(const Field& u, const Field& f, double shift, double imbalance) {
  double squares = 0;
  double volume = 0;
  hc::reduce(
      "check", hc::read(u, hc::star(1)), hc::read(f), hc::position(), hc::sum_into(squares),
      hc::sum_into(volume),
      KOKKOS_LAMBDA(hc::In<double> v, hc::In<double> g, hc::Position p, hc::Out<double> square,
                    hc::Out<double> part) {
        const double r =
            ((v(1, 0, 0) - v()) / p.dx_upper - (v() - v(-1, 0, 0)) / p.dx_lower) / p.dx +
            ((v(0, 1, 0) - v()) / p.dy_upper - (v() - v(0, -1, 0)) / p.dy_lower) / p.dy +
            ((v(0, 0, 1) - v()) / p.dz_upper - (v() - v(0, 0, -1)) / p.dz_lower) / p.dz -
            shift * v() - g() + imbalance;
        part() = p.dx * p.dy * p.dz;
        square() = r * r * p.dx * p.dy * p.dz;
      });
  return std::sqrt(squares / volume);
}

double crowded(double s) { return 0.5 + 0.5 * std::tanh(1.5 * (2 * s - 1)) / std::tanh(1.5); }

double error_at(MPI_Comm comm, Ranks ranks, Index n, std::string_view walls, double shift,
                bool stretched) {
  hc::GridOptions options{.cells = {n, n, n}, .ranks = ranks};
  if (stretched) options.y = crowded;
  const hc::Grid grid(comm, with_walls(options, walls));
  const Field u = with_exact_walls(grid, walls);
  const Field f(grid, "f");
  f.fill_from_host([&](hc::Position p) { return -(12 * pi * pi + shift) * exact(p); });
  hc::PoissonSolver(grid).solve(u, f, {.shift = shift, .tolerance = 1e-6});
  f.fill_from_host(exact);
  const std::vector<double> found = all_values(u);
  const std::vector<double> wanted = all_values(f);
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    largest = std::max(largest, std::abs(found[i] - wanted[i]));
  return largest;
}

MPI_TEST(Poisson, ConvergesAtSecondOrder, {1, 1, 2}) {
  for (const auto& [walls, shift, stretched] :
       {std::tuple("dddddd", 0.0, false), std::tuple("dnndpp", 30.0, true),
        std::tuple("ppnnnn", 0.0, true)}) {
    const double coarse = error_at(comm, ranks, 14, walls, shift, stretched);
    const double fine = error_at(comm, ranks, 28, walls, shift, stretched);
    EXPECT_NEAR(std::log2(coarse / fine), 2, 0.2) << walls;
    EXPECT_LT(fine, 0.02) << walls;
  }
}

struct Problem {
  hc::GridOptions options;
  const char* walls;
  double shift = 0;
};

/// Returns the solution.
std::vector<double> solve_and_check(const hc::Grid& grid, const Problem& problem, int most) {
  SCOPED_TRACE(testing::PrintToString(grid.cells()) + problem.walls);
  const Field u = with_exact_walls(grid, problem.walls);
  const Field f = noise_on(grid);
  const double of_zero = true_residual(u, f, problem.shift, 0);
  const hc::Convergence result =
      hc::PoissonSolver(grid).solve(u, f, {.shift = problem.shift, .remove_imbalance = true});
  EXPECT_LE(result.iterations, most);
  EXPECT_LE(result.relative_residual, 1e-10);
  EXPECT_LE(result.residual, 2e-10 * of_zero);
  EXPECT_NEAR(true_residual(u, f, problem.shift, result.imbalance), result.residual,
              1e-11 * of_zero);
  return all_values(u);
}

MPI_TEST(Poisson, HasTheSameBitsOnEverySplit, {2, 1, 1}, {1, 3, 1}, {2, 2, 1}) {
  hc::GridOptions stretched{.cells = {9, 31, 20}};
  stretched.y = crowded;
  for (Problem problem :
       {Problem{{.cells = {26, 19, 18}}, "pppppp"}, Problem{stretched, "ndnnpp", 2},
        Problem{{.cells = {75, 62, 1}}, "nnnnpp"}, Problem{{.cells = {3, 3, 1}}, "ppdddn"}}) {
    problem.options = with_walls(problem.options, problem.walls);
    std::vector<double> alone;
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0) alone = solve_and_check(hc::Grid(MPI_COMM_SELF, problem.options), problem, 12);
    problem.options.ranks = ranks;
    const std::vector<double> shared =
        solve_and_check(hc::Grid(comm, problem.options), problem, 12);
    EXPECT_TRUE(rank != 0 || all_same_bits(shared, alone)) << problem.walls;
  }
}

MPI_TEST(Poisson, TakesAnUnevenSplitWithABlockOfOneCell, {4, 1, 1}) {
  const Problem problem{with_walls({.cells = {41, 16, 15}}, "ppdnnn"), "ppdnnn"};
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const std::array<Index, 5> cuts{0, 13, 14, 17, 41};
  const hc::Grid grid =
      hc::Grid::adopt(comm, problem.options, {{cuts[3 - rank], 0, 0}, {cuts[4 - rank], 16, 15}});
  const std::vector<double> shared = solve_and_check(grid, problem, 12);
  if (rank == 0) {
    EXPECT_TRUE(all_same_bits(
        shared, solve_and_check(hc::Grid(MPI_COMM_SELF, problem.options), problem, 12)));
  }
}

MPI_TEST(Poisson, TakesAxesOfOneCell, {1, 1, 1}) {
  for (const Problem& problem :
       {Problem{{.cells = {1, 1, 1}}, "nnnnpp"}, Problem{{.cells = {1, 1, 1}}, "ppnnnd"},
        Problem{{.cells = {1, 50, 1}}, "ppdnnn"}, Problem{{.cells = {1, 20, 21}}, "ddpppp"},
        Problem{{.cells = {2, 1, 33}}, "pppppp", 1e6}})
    solve_and_check(hc::Grid(comm, with_walls(problem.options, problem.walls)), problem, 12);
}

MPI_TEST(PoissonLarge, NeedsFewIterationsOnSixRanks, {3, 2, 1}) {
  const Problem problem{with_walls({.cells = {100, 60, 37}, .ranks = ranks}, "ddppnn"), "ddppnn"};
  solve_and_check(hc::Grid(comm, problem.options), problem, 12);
}

MPI_TEST(Poisson, ReportsTheImbalanceAndGivesMeanZero, {1, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 9, 4}, .upper = {2, 1, 1}, .ranks = ranks});
  const Field u(grid, "u");
  const Field f(grid, "f");
  u.set_boundary(hc::neumann(3.0), hc::Wall::x_upper);  // balances f = 1.5
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return 1e12 * (p.x + p.y); });
  f.fill(2.0);
  const hc::PoissonSolver solver(grid);
  const double guess = hc::sum(u);
  EXPECT_ERROR("its mean is off by 0.", solver.solve(u, f));
  EXPECT_EQ(hc::sum(u), guess);
  const hc::Convergence result = solver.solve(u, f, {.tolerance = 1e-12, .remove_imbalance = true});
  EXPECT_NEAR(result.imbalance, 0.5, 1e-12);
  EXPECT_NEAR(hc::sum(u), 0, 1e-9);
  EXPECT_NEAR(hc::max(u) - hc::min(u), 0.75 * (1.875 * 1.875 - 0.125 * 0.125), 1e-11);
  f.fill(1.501);
  EXPECT_NEAR(solver.solve(u, f).imbalance, 0.001, 1e-12);
}

MPI_TEST(Poisson, AConstantAddedToTheSolutionChangesNothing, {1, 1, 1}, {1, 2, 1}) {
  const auto crowded_hard = [](double s) {
    return 0.5 + 0.5 * std::tanh(3 * (2 * s - 1)) / std::tanh(3);
  };
  const hc::Grid grid(
      comm,
      {.cells = {1, 128, 1}, .periodic = {true, false, true}, .ranks = ranks, .y = crowded_hard});
  const hc::PoissonSolver solver(grid);
  const Field f(grid, "f");
  const auto solve = [&](double level, double shift, bool fixed) {
    const Field u(grid, "u");
    if (fixed) u.set_boundary(hc::dirichlet(level));
    u.fill(level);
    f.fill_from_host([&](hc::Position p) { return (fixed ? -1 : -p.y) - shift * level; });
    const int iterations = solver.solve(u, f, {.shift = shift}).iterations;
    return std::pair(hc::max(u) - level, iterations);
  };
  EXPECT_NEAR(solve(101325, 0, true).first, 0.125, 1e-3);

  // Nor does a steep line through it hide the rest.
  const Field steep(grid, "steep");
  steep.set_boundary(hc::dirichlet([](hc::Position p) { return 101325 * p.y; }));
  steep.fill_from_host([](hc::Position p) { return 101325 * p.y; });
  f.fill(-1);
  solver.solve(steep, f);
  EXPECT_NEAR(hc::query(steep, {{0.5, 0.5, 0.5}}).at(0) - 101325 / 2.0, 0.125, 1e-3);

  for (const auto& [shift, fixed] :
       {std::pair(0.0, true), std::pair(2.0, true), std::pair(2.0, false)}) {
    const auto [rise, iterations] = solve(0, shift, fixed);
    EXPECT_THAT(solve(101325, shift, fixed),
                testing::Pair(testing::DoubleNear(rise, 1e-9), iterations));
  }
}

MPI_TEST(Poisson, ASecondSolveAllocatesNothing, {2, 1, 1}) {
  if (steps_allocate()) GTEST_SKIP() << "the checks allocate, or Kokkos does";
  const hc::Grid grid(comm, {.cells = {20, 12, 10}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Field f = noise_on(grid);
  const Field u = with_exact_walls(grid, "dnnddd");
  solver.solve(u, f);
  u.fill(0.0);
  EXPECT_EQ(Counters::during([&] { solver.solve(u, f); }).allocations, 0);
}

MPI_TEST(Poisson, ServesOtherWallsAndWarmStarts, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {20, 12, 10}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Field f = noise_on(grid);
  solver.solve(with_exact_walls(grid, "nnnnnn"), f, {.remove_imbalance = true});
  const Field u = with_exact_walls(grid, "dnnddd");
  solver.solve(u, f);
  EXPECT_TRUE(all_same_bits(all_values(u), solve_and_check(grid, {{}, "dnnddd"}, 12)));
  EXPECT_EQ(solver.solve(u, f, {.tolerance = 1e-9}).iterations, 0);

  u.set_boundary(hc::dirichlet(0.0));
  f.fill(0.0);
  EXPECT_EQ(solver.solve(u, f).iterations, 0);
  EXPECT_EQ(hc::norm(u), 0);
}

MPI_TEST(Poisson, RefusesWhatItCannotSolve, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 8}, .ranks = ranks});
  const hc::PoissonSolver solver(grid);
  const Field u(grid, "u");
  const Field f = noise_on(grid);
  u.set_boundary(hc::dirichlet(0.0), hc::Wall::x_lower);
  EXPECT_ERROR("has not converged after 2 iterations", solver.solve(u, f, {.max_iterations = 2}));
  EXPECT_ERROR("shift must be finite and 0 or more", solver.solve(u, f, {.shift = -1}));
  EXPECT_ERROR("at cell centres",
               solver.solve(Field(grid, "v", {.location = hc::Location::node}), f));
  EXPECT_ERROR("not on the grid",
               solver.solve(u, Field(hc::Grid(comm, {.cells = {8, 8, 8}}), "g")));
  f.fill(NAN);
  EXPECT_ERROR("hold NaN", solver.solve(u, f));
  f.fill(Noise{});
  EXPECT_LE(solver.solve(u, f).relative_residual, 1e-10);
  u.set_boundary(
      hc::custom(KOKKOS_LAMBDA(hc::Inner<double> inner, int, hc::Position) { return inner(); }),
      hc::Wall::y_upper);
  EXPECT_ERROR("none of them at the upper y wall", solver.solve(u, f));
}

}  // namespace
