#include <cmath>

#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

using testing::Each;
using testing::ElementsAre;

/// On 2 x 2 x 2 ranks they have 1, 2, 4 and 8 owners.
std::vector<hc::Point> four_points() {
  return {{.25, .25, .25}, {.5, .25, .25}, {.5, .5, .25}, {.5, .5, .5}};
}

hc::Field<double> linear_field(const hc::Grid& grid) {
  hc::Field<double> f(grid, "f");
  f.fill(KOKKOS_LAMBDA(hc::Position p) { return 1 + 2 * p.x + 3 * p.y + 5 * p.z; });
  return f;
}

std::vector<double> at_owned(const hc::Probes& probes, const std::vector<double>& all) {
  std::vector<double> owned;
  for (const Index point : probes.owned_indices()) owned.push_back(all[point]);
  return owned;
}

MPI_TEST(Probe, PointsWith1248OwnersReadALinearField, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {16, 16, 16}, .ranks = ranks});
  const hc::Probes probes(grid, four_points());
  for (int n = 0; n < 4; ++n) EXPECT_EQ(probes.owner_count(n), 1 << n);
  EXPECT_THAT(probes.owners(2), ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(probes.sample(linear_field(grid)), ElementsAre(3.5, 4, 4.75, 6));
  EXPECT_EQ(probes.sample_owned(linear_field(grid)), at_owned(probes, {3.5, 4, 4.75, 6}));
}

MPI_TEST(Probe, ReductionsCoverAllOwnersDiagonalOnesToo, {2, 2, 2}) {
  for (const bool periodic : {false, true}) {
    const hc::Grid grid(
        comm, {.cells = {16, 16, 16}, .periodic = {periodic, periodic, periodic}, .ranks = ranks});
    const hc::Probes probes(grid, four_points());
    const std::vector<double> mine(probes.owned_indices().size(), grid.rank());
    EXPECT_EQ(probes.average(mine), at_owned(probes, {0, 2, 3, 3.5}));
    EXPECT_EQ(probes.sum(mine), at_owned(probes, {0, 4, 12, 28}));
    EXPECT_EQ(probes.max(mine), at_owned(probes, {0, 4, 6, 7}));
    EXPECT_THAT(probes.min(mine), Each(0));
    const hc::Probes centre(grid, {{.5, .5, .5}});
    EXPECT_THAT(centre.average({1.0 * grid.rank(), -2.0 * grid.rank()}, 2), ElementsAre(3.5, -7));
    const double spoilt = grid.rank() == 5 ? std::nan("") : 1;
    EXPECT_TRUE(std::isnan(centre.min({spoilt})[0]) && std::isnan(centre.max({spoilt})[0]) &&
                std::isnan(centre.average({spoilt})[0]));
  }
}

MPI_TEST(Probe, EqualValuesAverageToThemselvesAndAllOwnersAgree, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Probes probes(grid, std::vector<hc::Point>(200, {.5, .5, .5}));
  std::vector<double> equal{1.7e308, 5e-324};
  std::vector<double> different(200);
  for (Index n = 0; n < 200; ++n) different[n] = noise_at(n, grid.rank(), 0);
  for (Index n = 2; n < 200; ++n) equal.push_back(noise_at(n, 0, 0));
  EXPECT_TRUE(all_same_bits(probes.average(equal), equal));
  const std::vector<double> means = probes.average(different);
  std::vector<double> roots = means;
  MPI_Bcast(roots.data(), 200, MPI_DOUBLE, 0, comm);
  EXPECT_TRUE(all_same_bits(means, roots));
}

MPI_TEST(Probe, RoundingLosesNoPointOnASharedFace, {3, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {9, 1, 1}, .upper = {0.9, 1, 1}, .ranks = ranks});
  for (const double face : {0.3, 0.1 * 3, 0.6}) {
    const hc::Probes probes(
        grid,
        {{face, .5, .5}, {std::nextafter(face, 0), .5, .5}, {std::nextafter(face, 1), .5, .5}});
    const int lower = face < 0.5 ? 0 : 1;
    for (int n = 0; n < 3; ++n) EXPECT_THAT(probes.owners(n), ElementsAre(lower, lower + 1));
    EXPECT_EQ(probes.owned_indices().size(),
              grid.rank() == lower || grid.rank() == lower + 1 ? 3U : 0U);
  }
}

MPI_TEST(Probe, TheSeamIsAFaceLikeAnyOther, {1, 1, 1}, {2, 1, 1}, {3, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 1, 1}, .periodic = {true, true, true}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  u.fill(Labels{});
  const hc::Probes probes(grid, {{0, 0, 0}, {1, 0, 0}, {-1e-17, 0, 0}, {-3, 7.3, 0}});
  EXPECT_THAT(probes.sample(u), ElementsAre(4.5, 4.5, 4.5, 4.5));
  EXPECT_EQ(probes.owner_count(2), std::min(ranks[0], 2));
}

MPI_TEST(Probe, RanksWithoutPointsTakePartAndPointsCanMove, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {16, 16, 16}, .ranks = ranks});
  const hc::Field<double> f = linear_field(grid);
  const hc::Probes probes(grid, four_points());
  for (const std::size_t count : {1, 0, 1000}) {
    probes.move_to(std::vector<hc::Point>(count, {.75, .25, .25}));
    EXPECT_EQ(probes.sample(f), std::vector(count, 4.5));
    EXPECT_EQ(probes.sample_owned(f).size(), grid.rank() == 4 ? count : 0);
  }
  EXPECT_ERROR("point 1 at (0, 2, 0) is outside", probes.move_to({{0, 0, 0}, {0, 2, 0}}));
  EXPECT_EQ(probes.sample(f), std::vector(1000, 4.5));
}

MPI_TEST(Probe, SeveralFieldsOfAnyTypeTakeOneCollective, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {16, 16, 16}, .ranks = ranks});
  const hc::Field<double> f = linear_field(grid);
  const hc::Field<float> velocity(grid, "velocity",
                                  {.location = hc::Location::node, .components = 2});
  const hc::Field<Kokkos::complex<float>> z(grid, "z", {.location = hc::Location::y_edge});
  velocity.fill(KOKKOS_LAMBDA(hc::Position p, int c) { return c == 0 ? p.x : p.z; });
  z.fill(KOKKOS_LAMBDA(hc::Position p) { return Kokkos::complex<double>(p.y, -p.x); });
  const hc::Probes probes(grid, {{.5, .5, .5}, {1, .25, 0}});
  std::vector<double> values;
  EXPECT_EQ(
      Counters::during([&] { values = probes.sample({f, velocity, z}); }).neighbour_collectives, 1);
  EXPECT_THAT(values, ElementsAre(6, .5, .5, .5, -.5, 3.75, 1, 0, .25, -1));
  EXPECT_EQ(probes.sample(z).at(1), Kokkos::complex<double>(.25, -1));
}

MPI_TEST(Probe, CubicsAreExactOnStretchedAxesAtEveryLocationUpToTheWalls, {1, 1, 1}, {2, 2, 2}) {
  const auto stretch = [](double s) { return s * (1 + s) / 2; };
  const hc::Grid grid(comm, {.cells = {6, 5, 4}, .ranks = ranks, .x = stretch, .z = stretch});
  const auto cubic = [](double x, double y, double z) {
    return x * x * x * y - 2 * y * y * y + z * z * z * x * x;
  };
  const std::vector<hc::Point> points =
      hc::points_on_plane({0, 0, 0}, {1, 0, 0.5}, {0, 1, 0.5}, 9, 6);
  const hc::Probes probes(grid, points, {.interpolation = hc::Interpolation::cubic});
  std::vector<double> exact(points.size());
  std::ranges::transform(points, exact.begin(),
                         [&](const hc::Point& p) { return cubic(p[0], p[1], p[2]); });
  for (const hc::Location location : all_locations) {
    const hc::Field<double> f(grid, "f", {.halo = 2, .location = location});
    f.fill_from_host([&](hc::Position p) { return cubic(p.x, p.y, p.z); });
    EXPECT_THAT(probes.sample(f), testing::Pointwise(testing::DoubleNear(1e-13), exact));
  }
}

MPI_TEST(Probe, ReadsNeitherWallGhostsNorValuesOfWeightZero, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 1, 1}, .upper = {8, 1, 1}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  u.set_boundary(hc::custom(KOKKOS_LAMBDA(hc::Inner<double>, int, hc::Position) { return 1e9; }));
  u.fill_from_host([](hc::Position p) { return p.i == 3 || p.i == 5 ? std::nan("") : p.x; });
  hc::exchange_halos(u);
  EXPECT_THAT(hc::Probes(grid, {{0, 0, 0}, {4.5, .5, .5}, {8, 1, 1}}).sample(u),
              ElementsAre(0, 4.5, 8));
}

MPI_TEST(Probe, MistakesAreErrorsOnAllRanks, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 8}, .ranks = ranks});
  const hc::Field<double> f = linear_field(grid);
  const std::vector<hc::Point> points{{.5, .5, .5}, {.5, std::nan(""), .5}, {1.5, 0, 0}};
  EXPECT_ERROR("point 1 at (0.5, nan, 0.5)", hc::Probes(grid, points));
  const hc::Probes lenient(grid, points, {.outside = hc::Outside::nan});
  EXPECT_THAT(lenient.sample(f), ElementsAre(6, testing::IsNan(), testing::IsNan()));
  EXPECT_THAT(hc::query(f, points, {.outside = hc::Outside::nan}),
              ElementsAre(6, testing::IsNan(), testing::IsNan()));
  EXPECT_EQ(lenient.owner_count(2), 0);
  EXPECT_ERROR("query on rank 1: point 1", hc::query(f, grid.rank() == 1 ? points : four_points()));
  EXPECT_ERROR(
      "cubic probes need a halo of 2, but field 'f' has 1 along x",
      hc::Probes(grid, four_points(), {.interpolation = hc::Interpolation::cubic}).sample(f));
  EXPECT_ERROR("not on the grid",
               lenient.sample(linear_field(hc::Grid(comm, {.cells = {8, 8, 8}}))));
  EXPECT_ERROR("inject got 1 amounts", lenient.inject(f, {1.0}));
  const hc::Probes source(grid, {{.5, .5, .5}});
  EXPECT_ERROR("every rank must pass all amounts", source.inject(f, {1.0 - grid.rank()}));
  EXPECT_ERROR("every rank must pass all amounts",
               source.inject(f, std::vector<double>(grid.rank())));
  EXPECT_ERROR("call query with different arguments",
               hc::query(f, {}, {static_cast<hc::Interpolation>(grid.rank())}));
}

MPI_TEST(Probe, AScaledSourceGivesEachValueItsOwnFactor, {1, 1, 1}, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 8}, .upper = {8, 8, 8}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> scale(grid, "scale", {.halo = 0});
  scale.fill(Noise{});
  const hc::Probes source(grid, {{4, 4, 4}});
  source.inject(u, {8.0}, scale);
  const auto expected = [](Index i, Index j, Index k, int) {
    const bool beside = std::min({i, j, k}) >= 3 && std::max({i, j, k}) <= 4;
    return beside ? noise_at(i, j, k, 0) : 0;
  };
  EXPECT_EQ(wrong_values(u, expected), 0);
  const hc::Field<double> nodes(grid, "nodes", {.location = hc::Location::node});
  EXPECT_ERROR("which 'nodes' is not", source.inject(u, {8.0}, nodes));
}

MPI_TEST(Probe, AUnitSourceAddsUpToOneOnAFaceAnEdgeAndACorner, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {16, 16, 16}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 0});
  for (const hc::Point& point : four_points()) {
    u.fill(0);
    hc::Probes(grid, {point}).inject(u, {1.0});
    EXPECT_EQ(hc::sum(u), 1);
    const auto near = [&](Index i, int axis) {
      return std::abs(static_cast<double>(i) + 0.5 - 16 * point[axis]) < 1;
    };
    EXPECT_EQ(
        wrong_values(u, [&](Index i, Index j, Index k,
                            int) { return near(i, 0) && near(j, 1) && near(k, 2) ? 0.125 : 0; }),
        0);
  }
  // In one cell they add in input order: the 1 is lost, and the 2 is not.
  u.fill(0);
  hc::Probes(grid, std::vector<hc::Point>(4, {.5, .5, .5})).inject(u, {1e17, 1, -1e17, 2});
  EXPECT_EQ(hc::sum(u), 2);
}

TEST(Probe, LinesAndPlanesEndExactlyOnTheirEnds) {
  EXPECT_THAT(hc::points_on_line({0, .1, 1}, {1, .1, 0}, 3),
              ElementsAre(hc::Point{0, .1, 1}, hc::Point{.5, .1, .5}, hc::Point{1, .1, 0}));
  EXPECT_THAT(
      hc::points_on_plane({1, 1, 1}, {3, 1, 1}, {1, 1, 5}, 2, 2),
      ElementsAre(hc::Point{1, 1, 1}, hc::Point{3, 1, 1}, hc::Point{1, 1, 5}, hc::Point{3, 1, 5}));
  EXPECT_ERROR("cannot make 0 x 1 points", hc::points_on_line({}, {}, 0));
}

}  // namespace
