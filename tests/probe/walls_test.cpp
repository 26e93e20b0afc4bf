// Probes and sources near walls that were set.

#include <cmath>

#include "support/mpi_test.hpp"

namespace {

using testing::DoubleNear;
using testing::Each;

constexpr std::array all_methods{hc::Interpolation::nearest, hc::Interpolation::linear,
                                 hc::Interpolation::cubic};

MPI_TEST(ProbeWalls, APointOnADirichletWallReadsItsValue, {1, 1, 1}, {2, 2, 2}) {
  const hc::Grid grid(comm,
                      {.cells = {5, 4, 6}, .ranks = ranks, .y = [](double s) { return s * s; }});
  std::vector<hc::Point> points = hc::points_on_plane({0, 0, 0}, {1, 0, 0}, {0, 1, 0}, 12, 12);
  std::ranges::copy(hc::points_on_plane({1, 0, 0}, {1, 1, 0}, {1, 0, 1}, 12, 12),
                    std::back_inserter(points));
  for (const hc::Location location : all_locations) {
    const hc::Field<float> u(grid, "u", {.halo = 2, .location = location});
    u.set_boundary(hc::dirichlet(100));
    u.set_boundary(hc::neumann(-7), hc::Wall::y_upper);
    u.fill(Labels{});
    for (const hc::Interpolation method : all_methods) {
      EXPECT_THAT(hc::Probes(grid, points, {method}).sample(u), Each(100));
      EXPECT_THAT(hc::query(u, points, {method}), Each(100));
    }
  }
}

MPI_TEST(ProbeWalls, TheLidAndTheSideOfACavityEachReadTheirOwnValue, {1, 1, 1}, {2, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {8, 1, 8}, .periodic = {false, true, false}, .ranks = ranks});
  for (const hc::Location location : {hc::Location::cell, hc::Location::x_face}) {
    const hc::Field<double> u(grid, "u", {.halo = 2, .location = location});
    u.set_boundary(hc::dirichlet(0.0));
    u.set_boundary(hc::dirichlet(1.0), hc::Wall::z_upper);
    u.fill(Noise{});
    for (const hc::Interpolation method : {hc::Interpolation::linear, hc::Interpolation::cubic}) {
      const auto along = [&](const hc::Point& from, const hc::Point& to) {
        return hc::Probes(grid, hc::points_on_line(from, to, 99), {method}).sample(u);
      };
      EXPECT_THAT(along({0.01, 0, 1}, {0.99, 0, 1}), Each(1));
      EXPECT_THAT(along({0, 0, 0}, {0, 0, 0.99}), Each(0));
    }
  }
}

MPI_TEST(ProbeWalls, EachComponentFollowsTheWallThatItHasNow, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 1, 1}, .upper = {4, 1, 1}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.components = 4});
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return p.i == 0 ? 1 : 9; });
  const hc::Probes probes(grid, {{0, 0.5, 0.5}});
  EXPECT_THAT(probes.sample(u), Each(-3));  // extrapolated
  u.set_boundary(hc::neumann(0.0), hc::Wall::x_lower, 1);
  u.set_boundary(hc::neumann(4.0), hc::Wall::x_lower, 2);
  u.set_boundary(hc::custom(KOKKOS_LAMBDA(hc::Inner<double>, int, hc::Position) { return 50.0; }),
                 hc::Wall::x_lower, 3);
  EXPECT_THAT(probes.sample(u), testing::ElementsAre(-3, 1, 3, -3));
  EXPECT_THAT(probes.sample(u.like("copy")), testing::ElementsAre(0, 0, 2, 0));
}

double smooth(const hc::Point& p) {
  return std::exp(p[0] - 0.5 * p[2]) * std::sin(1 + 2 * p[1] + p[2]);
}

double smooth_gradient(const hc::Point& p, int axis) {
  const double wave = std::exp(p[0] - 0.5 * p[2]) * std::cos(1 + 2 * p[1] + p[2]);
  return std::array{smooth(p), 2 * wave, wave - 0.5 * smooth(p)}[axis];
}

/// The largest error within two cells of a corner. `walls` has a letter for each axis: Dirichlet,
/// Neumann, Robin, or u for a wall that was not set.
double error_near_corners(MPI_Comm comm, Index cells, std::string_view walls, hc::Location location,
                          hc::Interpolation method) {
  const hc::Grid grid(
      comm, {.cells = {cells, cells, cells}, .y = [](double s) { return s * (2 + s) / 3; }});
  const hc::Field<double> u(grid, "u", {.halo = 2, .location = location});
  const auto value = [](hc::Position p) { return smooth({p.x, p.y, p.z}); };
  for (int n = 0; n < 6; ++n) {
    const auto outward = [n](hc::Position p) {
      return (n % 2 == 0 ? -1 : 1) * smooth_gradient({p.x, p.y, p.z}, n / 2);
    };
    if (walls[n / 2] == 'd') u.set_boundary(hc::dirichlet(value), static_cast<hc::Wall>(n));
    if (walls[n / 2] == 'n') u.set_boundary(hc::neumann(outward), static_cast<hc::Wall>(n));
    const auto mixed = [&](hc::Position p) { return 3 * value(p) + 2 * outward(p); };
    if (walls[n / 2] == 'r') u.set_boundary(hc::robin(3, 2, mixed), static_cast<hc::Wall>(n));
  }
  u.fill_from_host(value);
  std::vector<hc::Point> points;
  const auto near_wall = [&](Index n) {
    const double distance = std::array{0.0, 0.2, 0.9, 1.7}[n % 4] / static_cast<double>(cells);
    return n < 4 ? distance : 1 - distance;
  };
  for_each_index({{}, {8, 8, 8}}, [&](Index i, Index j, Index k) {
    points.push_back({near_wall(i), near_wall(j), near_wall(k)});
  });
  const std::vector<double> found = hc::Probes(grid, points, {method}).sample(u);
  double largest = 0;
  for (std::size_t n = 0; n < points.size(); ++n)
    largest = std::max(largest, std::abs(found[n] - smooth(points[n])));
  return largest;
}

MPI_TEST(ProbeWalls, TheOrderOfAccuracyHoldsUpToWallsEdgesAndCorners, {1, 1, 2}) {
  for (const char* walls : {"ddd", "nnn", "dnu", "ndd", "rrr", "rdn"}) {
    for (const hc::Location location :
         {hc::Location::cell, hc::Location::x_face, hc::Location::x_edge}) {
      for (const auto& [method, order] :
           {std::pair(hc::Interpolation::linear, 2), std::pair(hc::Interpolation::cubic, 4)}) {
        const double coarse = error_near_corners(comm, 12, walls, location, method);
        const double fine = error_near_corners(comm, 24, walls, location, method);
        EXPECT_GT(std::log2(coarse / fine), order - 0.3)
            << walls << " at location " << static_cast<int>(location);
      }
    }
  }
}

MPI_TEST(ProbeWalls, AStraightLineIsExactOnAxesOfFewCells, {1, 1, 1}) {
  for (Index cells = 1; cells <= 4; ++cells) {
    for (int kinds = 0; kinds < 4; ++kinds) {
      const hc::Grid grid(comm, {.cells = {cells, 1, 1}});
      const hc::Field<double> u(grid, "u");
      u.set_boundary(hc::dirichlet(2.0), hc::Wall::x_lower);
      u.set_boundary(hc::dirichlet(5.0), hc::Wall::x_upper);
      if (kinds % 2 == 1) u.set_boundary(hc::neumann(-3.0), hc::Wall::x_lower);
      if (kinds / 2 == 1) u.set_boundary(hc::neumann(3.0), hc::Wall::x_upper);
      u.fill_from_host([](hc::Position p) { return 2 + 3 * p.x; });
      const std::vector<hc::Point> points = hc::points_on_line({0, .5, .5}, {1, .5, .5}, 25);
      for (const hc::Interpolation method : {hc::Interpolation::linear, hc::Interpolation::cubic}) {
        std::vector<double> errors = hc::Probes(grid, points, {method}).sample(u);
        for (std::size_t n = 0; n < points.size(); ++n) errors[n] -= 2 + 3 * points[n][0];
        EXPECT_THAT(errors, Each(DoubleNear(0, 1e-14))) << cells << " cells, walls " << kinds;
      }
    }
  }
}

MPI_TEST(ProbeWalls, ASourceAtAReflectingWallIsWholeAndOneOnAFixedWallIsLost, {1, 1, 1},
         {2, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {6, 6, 6}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 0});
  for (const hc::Interpolation method : all_methods) {
    const hc::Probes probes(grid, {{0, 0.5, 0.97}}, {method});
    u.set_boundary(hc::neumann(0.0));
    u.fill(0);
    probes.inject(u, {1.0});
    EXPECT_NEAR(hc::sum(u), 1, 1e-14);
    u.set_boundary(hc::dirichlet(0.0));
    u.fill(0);
    probes.inject(u, {1.0});
    EXPECT_EQ(hc::norm(u), 0);
  }
}

}  // namespace
