#include "solver/coarsening.hpp"

#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

namespace {

using namespace halocart;
using namespace halocart::detail;

Geometry geometry_of(const GridOptions& options, const Parts& parts = {1, 1, 1}) {
  return {make_axes(options), Split::even(options.cells, parts)};
}

/// The cells of all levels over those of the finest.
double cost_of(Geometry level) {
  const auto count = [&] { return static_cast<double>(Box{{}, level.cells()}.count()); };
  const double finest = count();
  double all = finest;
  for (int depth = 0; count() > 1; ++depth) {
    level = coarsened(level, pair_up(level.axes, depth));
    all += count();
  }
  return all / finest;
}

TEST(Coarsening, OddCountsCostLittleMoreThanPowersOfTwo) {
  for (Index n = 30; n < 600; ++n) EXPECT_LT(cost_of(geometry_of({.cells = {n, n, n}})), 1.2) << n;
}

TEST(Coarsening, OnlyNarrowCellsArePaired) {
  const Geometry fine =
      geometry_of({.cells = {5, 4, 1}, .x = {0, 1, 2, 5, 8, 9}, .y = {0, 3, 6, 9, 12}});
  const Groups groups = pair_up(fine.axes, 0);
  EXPECT_THAT(groups[0], testing::ElementsAre(0, 2, 3, 4, 5));
  EXPECT_THAT(groups[1], testing::ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(groups[2], testing::ElementsAre(0, 1));
}

TEST(Coarsening, AMillionRanksBecomeOne) {
  Geometry level = geometry_of({.cells = {3300, 3300, 3300}}, {100, 100, 100});
  int mergers = 0;
  for (int depth = 0; level.cells() != Index3{1, 1, 1}; ++depth) {
    if (const std::optional<Split> fewer = merged(level.split)) {
      EXPECT_EQ(merged(*fewer), std::nullopt);
      level.split = *fewer;
      ++mergers;
    }
    level = coarsened(level, pair_up(level.axes, depth));
  }
  EXPECT_EQ(level.split.parts(), (Parts{1, 1, 1}));
  EXPECT_GE(mergers, 5);  // in stages, so no rank hears from very many
}

TEST(Coarsening, InterpolationIsExactForALineThatMeetsADirichletWall) {
  const Geometry fine = geometry_of({.cells = {7, 1, 1}, .x = {0, 1, 2.2, 3.1, 4.4, 5.3, 6.5, 9}});
  const Groups groups = pair_up(fine.axes, 0);
  const Geometry coarse = coarsened(fine, groups);
  std::vector<double> values(7);
  for (const Link& link : links(fine.axes[0], coarse.axes[0], groups[0], {true, false}, -1, 9))
    values[link.fine] += link.weight * coarse.axes[0].coordinate(false, link.coarse);
  for (Index i = 0; i < 7; ++i) EXPECT_NEAR(values[i], fine.axes[0].coordinate(false, i), 1e-14);
}

}  // namespace
