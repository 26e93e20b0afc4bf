#include "support/ghosts.hpp"

namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

MPI_TEST(Grid, HasACartesianCommunicatorThatMatchesItsBlocks, {1, 1, 1}, {3, 2, 2}, {1, 7, 1}) {
  const hc::Grid grid(comm,
                      {.cells = {13, 11, 7}, .periodic = {true, false, true}, .ranks = ranks});
  Ranks dimensions{};
  Ranks periodic{};
  Ranks coordinates{};
  MPI_Cart_get(grid.comm(), 3, dimensions.data(), periodic.data(), coordinates.data());
  EXPECT_EQ(dimensions, ranks);
  EXPECT_EQ(periodic, (Ranks{1, 0, 1}));
  EXPECT_EQ(grid.rank(), rank_in(comm));
  for (int axis = 0; axis < 3; ++axis) {
    Ranks next = coordinates;
    if (++next[axis] == ranks[axis]) continue;
    int rank = 0;
    MPI_Cart_rank(grid.comm(), next.data(), &rank);
    EXPECT_EQ(grid.block(rank).lower[axis], grid.block().upper[axis]);
  }
  Index cells = grid.block().count();
  MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPI_INT64_T, MPI_SUM, comm);
  EXPECT_EQ(cells, 13 * 11 * 7);
}

MPI_TEST(Grid, AdoptsUnevenBlocksInAnyRankOrder, {3, 2, 2}) {
  const int place = rank_in(comm) * 5 % 12;
  const std::array<Index, 4> x{0, 2, 7, 10};
  const std::array<Index, 3> y{0, 5, 7};
  const std::array<Index, 3> z{0, 2, 9};
  const hc::Box mine{{x[place % 3], y[place / 3 % 2], z[place / 6]},
                     {x[place % 3 + 1], y[place / 3 % 2 + 1], z[place / 6 + 1]}};
  const auto grid =
      hc::Grid::adopt(comm, {.cells = {10, 7, 9}, .periodic = {true, true, true}}, mine);
  EXPECT_EQ(grid.block(), mine);
  EXPECT_EQ(grid.ranks(), ranks);
  EXPECT_EQ(grid.rank(), rank_in(grid.comm()));
  const hc::Field<double> u(grid, "u", {.halo = 2});
  u.fill(Labels{});
  hc::exchange_halos(u);
  EXPECT_EQ(wrong_ghosts(u, wrapped_labels(grid.cells())), 0);
}

MPI_TEST(Grid, MistakesOfOneRankAreErrorsOnAll, {3, 1, 1}) {
  const bool odd_one = rank_in(comm) == 2;
  EXPECT_ERROR("ranks 0 and 2 call Grid with different arguments",
               hc::Grid(comm, {.cells = {odd_one ? 9 : 8, 8, 8}}));
  EXPECT_ERROR("0 cells along x", hc::Grid(comm, {.cells = {odd_one ? 0 : 8, 8, 8}}));
  EXPECT_ERROR("must multiply to 3", hc::Grid(comm, {.cells = {8, 8, 8}, .ranks = {2, 0, 0}}));
  EXPECT_ERROR("both give the block",
               hc::Grid::adopt(comm, {.cells = {2, 1, 1}},
                               {{odd_one ? 1 : 0, 0, 0}, {odd_one ? 2 : 1, 1, 1}}));
  const hc::Grid grid(comm, {.cells = {8, 8, 8}});
  EXPECT_ERROR("rank 2 calls Field('b')", hc::Field<double>(grid, odd_one ? "b" : "a"));
  EXPECT_ERROR("different arguments", hc::Field<double>(grid, "a", {.halo = odd_one ? 2 : 1}));
}

MPI_TEST(Grid, SeveralLiveAtOnceAndOutliveTheirHandles, {2, 2, 1}) {
  const auto make = [](MPI_Comm on, Index cells) {
    hc::Field<double> ones(hc::Grid(on, {.cells = {cells, cells, 1}}), "ones");
    ones.fill(1);
    return ones;
  };
  const hc::Field<double> shared = make(comm, 6);
  const hc::Field<double> own = make(MPI_COMM_SELF, 2 + rank_in(comm));
  EXPECT_EQ(hc::sum(shared), 36);
  EXPECT_EQ(hc::sum(own), (2 + rank_in(comm)) * (2 + rank_in(comm)));
  EXPECT_ERROR("on one grid", hc::exchange_halos(shared, own));
}

MPI_TEST(Grid, APeriodicCommunicatorIsNotAdoptedWithWallsAllAround, {1, 1, 1}) {
  const std::array ones{1, 1, 1};
  MPI_Comm cartesian = MPI_COMM_NULL;
  MPI_Cart_create(comm, 3, ones.data(), ones.data(), 0, &cartesian);
  const hc::Box cell{{}, {1, 1, 1}};
  EXPECT_ERROR("set `periodic`", hc::Grid::adopt(cartesian, {}, cell));
  const hc::Grid ring = hc::Grid::adopt(cartesian, {.periodic = {true, false, false}}, cell);
  EXPECT_FALSE(hc::Grid::adopt(ring.comm(), {}, cell).periodic()[0]);
  MPI_Comm_free(&cartesian);
}

}  // namespace
