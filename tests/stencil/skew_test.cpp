#include "stencil/skew.hpp"

#include <gmock/gmock.h>

namespace halocart::detail {
namespace {

/// Steps that read one array around each point and write the other, turn by turn.
Skew two_arrays(int steps, Index radius) {
  static constexpr std::array<char, 2> arrays{};
  Skew skew;
  for (int n = 0; n < steps; ++n) {
    skew.add_task(std::array{
        Skew::Access{.array = &arrays.at(n % 2), .radius = {radius, radius, radius}, .bytes = 8},
        Skew::Access{.array = &arrays.at(1 - n % 2), .reads = false, .writes = true, .bytes = 8}});
  }
  return skew;
}

TEST(Skew, EachStepLagsByItsRadius) {
  EXPECT_THAT(two_arrays(3, 2).lags(),
              testing::ElementsAre(Index3{2, 2, 2}, Index3{4, 4, 4}, Index3{6, 6, 6}));
}

TEST(Skew, AWriterStaysBehindAnEarlierReaderButNotBehindAStranger) {
  const std::array<char, 2> arrays{};
  Skew skew;
  skew.add_task(std::array{Skew::Access{.array = arrays.data(), .radius = {0, 1, 3}}});
  skew.add_task(std::array{Skew::Access{.array = arrays.data(), .writes = true}});
  skew.add_task(std::array{Skew::Access{.array = &arrays[1], .writes = true}});
  EXPECT_THAT(skew.lags(), testing::ElementsAre(Index3{0, 1, 3}, Index3{0, 2, 6}, Index3{}));
}

TEST(Skew, TilesPayForANarrowStencilOnAThickBlock) {
  const auto cost = [](int steps, Index radius, const Index3& block) {
    return plan_tiles(two_arrays(steps, radius), block, {false, false, true}, 1, 1'000'000).cost;
  };
  EXPECT_LT(cost(8, 1, {384, 384, 192}), 0.5);
  EXPECT_GT(cost(1, 1, {384, 384, 192}), 1);
  EXPECT_GE(cost(8, 4, {384, 384, 192}), 1);
  EXPECT_GT(cost(8, 1, {384, 384, 10}), 1);
}

TEST(Skew, CoresAndWedgesHaveEachPointOnce) {
  const Index3 block{5, 9, 23};
  const OpenSides sides{{{false, false}, {true, true}, {true, false}}};
  for (const Index lag : {0, 1, 3, 6, 40}) {
    for (Index point = 0; point < Box{{}, block}.count(); ++point) {
      const Index3 index{point % 5, point / 5 % 9, point / 45};
      int count = 0;
      for (Index n = 0; n < 3; ++n) {
        const Slab slab(block, sides, {.slabs = 3}, n);
        count += slab.core({lag, lag, lag}).contains(index) ? 1 : 0;
        for (const Box& wedge : slab.wedges({lag, lag, lag}))
          count += wedge.contains(index) ? 1 : 0;
      }
      ASSERT_EQ(count, 1) << "with a lag of " << lag;
    }
  }
}

}  // namespace
}  // namespace halocart::detail
