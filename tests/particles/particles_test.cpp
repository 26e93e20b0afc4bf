#include <cmath>

#include "runtime/memory.hpp"
#include "support/clouds.hpp"
#include "support/scratch.hpp"

namespace {

using testing::ElementsAre;

void move_by(const hc::Particles& set, double x, double y, double z) {
  set.apply(
      "shift", KOKKOS_LAMBDA(hc::Particle p) {
        p.x += x;
        p.y += y;
        p.z += z;
      });
}

void set_property(const hc::Particles& set, int property, double value) {
  set.apply("set", KOKKOS_LAMBDA(hc::Particle p) { p[property] = value; });
}

MPI_TEST(Particles, WallsReflectOrRemoveAndSeamsWrap, {1, 1, 1}, {2, 2, 3}) {
  const hc::Grid grid(
      comm,
      {.cells = {8, 8, 8}, .upper = {8, 8, 8}, .periodic = {false, false, true}, .ranks = ranks});
  using enum hc::AtWall;
  const hc::Particles set(
      grid, "drops", {"u"},
      {.walls = std::array{reflect, reflect, remove, reflect, refuse, refuse}, .velocity = {"u"}});
  add_in_turn(set, {{7, 4, 7}, {1, 0.5, 1}, {6, 1, -6}});
  set_property(set, 0, 3);
  move_by(set, 2, -1, 6);
  hc::ParticleList list = all_particles(set);
  EXPECT_THAT(list.ids, ElementsAre(0, 2));
  EXPECT_THAT(list.positions, ElementsAre(hc::Point{7, 3, 5}, hc::Point{8, 0, 0}));
  EXPECT_THAT(list.values, ElementsAre(-3, 3));
  EXPECT_THAT((std::array{set.count(), set.lost(), set.next_id()}), ElementsAre(2, 1, 3));

  move_by(set, 16e6 + 10, 0, -8e6);  // two million bounces, and two more
  list = all_particles(set);
  EXPECT_THAT(list.positions, ElementsAre(hc::Point{1, 3, 5}, hc::Point{2, 0, 0}));
  EXPECT_THAT(list.values, ElementsAre(-3, 3));
}

MPI_TEST(Particles, EachIsOnTheRankWhoseBlockHoldsItAfterAJumpOfAnyLength, {12, 1, 1}) {
  const hc::Grid grid(
      comm,
      {.cells = {12, 1, 1}, .upper = {12, 1, 1}, .periodic = {true, true, true}, .ranks = ranks});
  const hc::Particles set(grid, "runners");
  set.add({grid.rank()}, {{1.0 * grid.rank(), 0, 0}});
  int shift = 0;
  for (const int jump : {0, 1, -1, 5}) {
    move_by(set, jump, 0, 0);
    shift += jump;
    EXPECT_THAT(set.own().ids, ElementsAre((grid.block().lower[0] - shift + 12) % 12));
  }
}

MPI_TEST(Particles, ReductionsAreExact, {1, 1, 1}, {3, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {6, 1, 1}, .ranks = ranks});
  const hc::Particles set(grid, "terms");
  add_in_turn(set, hc::points_on_line({0, 0, 0}, {1, 1, 1}, 99'999));
  double sum = 0;
  std::int64_t last = 0;
  set.reduce(
      "sum", hc::sum_into(sum), hc::max_into(last),
      KOKKOS_LAMBDA(hc::Particle p, hc::Out<double> term, hc::Out<std::int64_t> id) {
        term() = p.id % 3 == 0 ? 1e100 : p.id % 3 == 1 ? 1 : -1e100;
        id() = p.id;
      });
  EXPECT_EQ(sum, 33'333);
  EXPECT_EQ(last, 99'998);
}

MPI_TEST(Particles, ASmallDepositKeepsItsDigitsBesideAHugeOne, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(
      comm,
      {.cells = {4, 1, 1}, .upper = {4, 1, 1}, .periodic = {true, true, true}, .ranks = ranks});
  const hc::Particles set(grid, "dust", {"mass"});
  const std::vector<double> masses{1.7e308, -0.1, 1.0 / 3e20, 5e-324};
  if (grid.rank() == 0) {
    set.add({0, 1, 2, 3}, hc::points_on_line({0.5, 0, 0}, {3.5, 0, 0}, 4), masses);
  } else {
    set.add({}, {});
  }
  const hc::Field<double> density(grid, "density");
  set.deposit("mass", density);
  EXPECT_EQ(all_values(density), masses);
}

MPI_TEST(Particles, CubicWeightsKeepTheTotalAcrossAJumpInWidthOrAreRefused, {1, 1, 1}, {2, 1, 1}) {
  const auto total_for = [&](double thin, double at) {
    const std::vector<double> faces{0, 1, 1 + thin, 1 + 2 * thin, 2, 3, 3 + thin, 3 + 2 * thin,
                                    4, 5};
    const hc::Grid grid(comm,
                        {.cells = {9, 9, 9}, .ranks = ranks, .x = faces, .y = faces, .z = faces});
    const hc::Particles set(grid, "dust", {"mass"}, {.interpolation = hc::Interpolation::cubic});
    add_in_turn(set, {{at, at, at}});
    set_property(set, 0, 1);
    const hc::Field<double> density(grid, "density");
    set.deposit("mass", density);
    return hc::sum(density);
  };
  EXPECT_NEAR(total_for(0.3, 0.1), 1, 1e-12);
  EXPECT_NEAR(total_for(0.08, 0.1), 1, 1e-7);
  EXPECT_NEAR(total_for(0.08, 2.8), 1, 1e-12);
  EXPECT_ERROR("differ too much in width", total_for(0.003, 2.8));
}

MPI_TEST(Particles, BadInputIsAnErrorOnAllRanksAndChangesNothing, {1, 1, 1}, {1, 3, 1}) {
  const hc::Grid grid(comm, {.cells = {6, 6, 6}, .ranks = ranks});
  const hc::Particles set(grid, "dust", {"mass"}, {.most_per_rank = 3});
  add_in_turn(set, {{0.5, 0.1, 0.5}, {0.5, 0.9, 0.5}});
  const hc::Point inside{0.1, 0.1, 0.1};
  EXPECT_ERROR("particle 8 of 'dust' is at (0.1, nan, 0), which is not finite",
               add_in_turn(set, {inside, {0.1, NAN, 0}}, 7));
  EXPECT_ERROR("outside the domain", add_in_turn(set, {inside, {0, 0, 1.5}}, 7));
  EXPECT_ERROR("the id 1 twice", add_in_turn(set, {inside}, 1));
  EXPECT_ERROR("the id 7 twice", add_in_turn(set, {inside, {1, 1, 1}}, 7, 0));
  EXPECT_ERROR("cannot have the id -1", add_in_turn(set, {inside}, -1));
  EXPECT_ERROR("most_per_rank = 3", add_in_turn(set, {inside, inside, inside}, 7));
  EXPECT_ERROR("1 ids, 0 positions", set.add({7}, {}));
  EXPECT_THAT(all_particles(set).ids, ElementsAre(0, 1));
  EXPECT_EQ(set.next_id(), 2);

  EXPECT_ERROR("'x' twice", hc::Particles(grid, "dust", {"x"}));
  EXPECT_ERROR("slash", hc::Particles(grid, "a/b"));
  const hc::Field<double> u(grid, "u");
  EXPECT_ERROR("no property 'charge', only 'mass'", set.deposit("charge", u));
  EXPECT_ERROR("2 numbers at a point, but 1", set.sample({u, u}, {"mass"}));
  EXPECT_ERROR("float or double", set.deposit("mass", hc::Field<std::int32_t>(grid, "count")));
  EXPECT_ERROR("not on the grid",
               set.sample(hc::Field<double>(hc::Grid(comm, {.cells = {6, 6, 6}}), "v"), {"mass"}));
  set_property(set, 0, NAN);
  EXPECT_ERROR("particle 0 of 'dust' has a property that is NaN", set.deposit("mass", u));
  EXPECT_EQ(hc::max(u), 0);
}

MPI_TEST(Particles, AStrayIsAnErrorUntilAKernelBringsItBack, {1, 1, 1}, {1, 3, 1}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {6, 6, 6}, .ranks = ranks});
  const hc::Particles set(grid, "dust");
  add_in_turn(set, {{0.5, 0.25, 0.5}, {0.5, 0.75, 0.5}});
  EXPECT_ERROR("after kernel 'shift', particle 1 of 'dust' is at (0.5, 1.25, 0.5), outside",
               move_by(set, 0, 0.5, 0));
  EXPECT_ERROR("particle 1 of 'dust'", hc::write_checkpoint(scratch / "state.h5", set));
  move_by(set, 0, -0.25, 0);
  EXPECT_THAT(all_particles(set).positions,
              ElementsAre(hc::Point{0.5, 0.5, 0.5}, hc::Point{0.5, 1, 0.5}));
  EXPECT_ERROR("particle 0 of 'dust' is at (inf, ", move_by(set, INFINITY, 0, 0));
}

MPI_TEST(Particles, MoreThanANodeHasMemoryForAreRefusedBeforeAnyIsStored, {1, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {2, 2, 2}, .ranks = ranks});
  std::vector<std::string> properties(512);
  for (std::size_t n = 0; n < properties.size(); ++n) properties[n] = std::to_string(n);
  const hc::Particles set(grid, "heavy", properties);
  Index count = hc::detail::available_memory() / 2048;
  MPI_Bcast(&count, 1, MPI_INT64_T, 0, comm);
  if (count > 100'000'000)
    GTEST_SKIP() << "the list itself would take too much of this large machine";
  if (grid.rank() > 0) count = 0;
  EXPECT_ERROR("no memory for particles 'heavy'",
               set.add(std::vector<std::int64_t>(count), std::vector<hc::Point>(count)));
}

}  // namespace
