#include "geometry/split.hpp"

#include "geometry/routes.hpp"
#include "support/errors.hpp"
#include "support/property.hpp"

namespace halocart::detail {
namespace {

TEST(Split, EvenBlocksTileTheGridAndDifferByOneCellAtMost) {
  EXPECT_TRUE(rc::check([] {
    const auto cells = any_of<Index>(1, 500);
    const int parts = any_of(1, 40);
    const Split split = Split::even({cells, 1, 1}, {parts, 1, 1});
    Index next = 0;
    for (int part = 0; part < parts; ++part) {
      const Box block = split.block({part, 0, 0});
      RC_ASSERT(block.lower[0] == next);
      RC_ASSERT(block.extent(0) == cells / parts || block.extent(0) == cells / parts + 1);
      for (; next < block.upper[0]; ++next) RC_ASSERT(split.part_of(0, next) == part);
    }
    RC_ASSERT(next == cells);
  }));
}

TEST(Split, ChosenRanksMultiplyUpAndFitOrNoneDo) {
  EXPECT_TRUE(rc::check([] {
    const Index3 cells{any_of(1, 9), any_of(1, 9), any_of(1, 9)};
    const int ranks = any_of(1, 100);
    bool possible = false;
    for (Index x = 1; x <= cells[0]; ++x) {
      for (Index y = 1; y <= cells[1]; ++y)
        possible = possible || (ranks % (x * y) == 0 && ranks / (x * y) <= cells[2]);
    }
    const std::optional<Parts> parts = best_parts(cells, ranks);
    RC_ASSERT(parts.has_value() == possible);
    if (!parts) return;
    const auto [x, y, z] = *parts;
    RC_ASSERT(x * y * z == ranks && x <= cells[0] && y <= cells[1] && z <= cells[2]);
  }));
}

TEST(Split, FollowsTheShapeAndKeepsRowsLong) {
  EXPECT_EQ(choose_parts({64, 64, 64}, 2, {}), (Parts{1, 1, 2}));
  EXPECT_EQ(choose_parts({64, 64, 64}, 4, {}), (Parts{1, 2, 2}));
  EXPECT_EQ(choose_parts({4096, 16, 16}, 8, {}), (Parts{8, 1, 1}));
  EXPECT_EQ(choose_parts({64, 512, 1}, 6, {}), (Parts{1, 6, 1}));
  EXPECT_EQ(choose_parts({64, 64, 64}, 12, {3, 0, 0}), (Parts{3, 2, 2}));
}

TEST(Split, LeavesRoomForAWideHaloWhereItCan) {
  EXPECT_EQ(choose_parts({16, 7, 7}, 2, {}), (Parts{2, 1, 1}));
}

TEST(Split, ImpossibleOnesNameAWayOut) {
  EXPECT_ERROR("Use (1, 2, 2)", choose_parts({8, 8, 8}, 4, {2, 2, 2}));
  EXPECT_ERROR("use 4 ranks", choose_parts({2, 2, 2}, 7, {}));
}

TEST(Split, BlocksThatDoNotTileAreRefusedByRank) {
  const auto adopt = [](const std::vector<Box>& blocks) {
    return Split::from_blocks({4, 4, 1}, blocks);
  };
  const Box left{{0, 0, 0}, {2, 4, 1}};
  EXPECT_ERROR("ranks 0 and 1 both", adopt({left, left}));
  EXPECT_ERROR("no rank gives the cells (2, 0, 0)", adopt({left}));
  EXPECT_ERROR("rank 1 gives the block", adopt({left, {{2, 0, 0}, {5, 4, 1}}}));
  EXPECT_ERROR("rank 1 has a side at x index 1", adopt({left, {{1, 0, 0}, {4, 4, 1}}}));
}

TEST(Split, EmptyBlocksArePassedOver) {
  const Geometry geometry{make_axes({.cells = {4, 1, 1}}),
                          Split({{{0, 2, 2, 4, 4}, {0, 1}, {0, 1}}})};
  EXPECT_EQ(geometry.neighbours({0, 0, 0}), std::vector{2});
  EXPECT_TRUE(geometry.neighbours({1, 0, 0}).empty());
  EXPECT_EQ(geometry.values(Location::x_face, {2, 0, 0}).upper[0], 5);
  EXPECT_TRUE(geometry.values(Location::x_face, {3, 0, 0}).empty());
  const Routes routes = make_routes(geometry, {2, 0, 0}, Location::cell, {.faces = {{{1, 1}}}});
  EXPECT_THAT(routes.neighbours.at(0).receives, testing::ElementsAre(Box{{-1, 0, 0}, {0, 1, 1}}));
}

TEST(Split, OneOfAMillionRanksHas26NeighboursAnd64BitCounts) {
  const Index3 cells{20'011, 20'011, 20'011};
  const Geometry geometry{make_axes({.cells = cells, .periodic = {true, true, true}}),
                          Split::even(cells, choose_parts(cells, 1'000'000, {}))};
  EXPECT_EQ(geometry.values(Location::cell).count(), 8'013'207'261'331);
  const Parts last = geometry.split.part_of_rank(999'999);
  const Routes routes = make_routes(geometry, last, Location::cell,
                                    Coverage{}.missing({{{{2, 2}, {2, 2}, {2, 2}}}, true}));
  EXPECT_EQ(routes.neighbours.size(), 26U);
  Index received = 0;
  for (const Routes::Neighbour& neighbour : routes.neighbours)
    received += neighbour.receives.at(0).count();
  const auto [x, y, z] = geometry.split.block(last).extents();
  EXPECT_EQ(received, (x + 4) * (y + 4) * (z + 4) - x * y * z);
}

}  // namespace
}  // namespace halocart::detail
