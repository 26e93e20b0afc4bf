#include "stencil/time_tiles.hpp"

#include <gtest/gtest.h>

namespace halocart::detail {
namespace {

TimeTileProblem heat_on(const Index3& block) {
  return {block,  {false, false, true}, std::min<Index>(16, block[2] / 2), {{{1, 1, 1}, 8}}, 1,
          900'000};
}

TEST(TimeTiles, AreChosenWhereTheyCanPay) {
  const TimeTiles plan = plan_time_tiles(heat_on({384, 384, 192}), {.depth = 0});
  EXPECT_GE(plan.depth, 4);
  EXPECT_EQ(plan.size[0], 384);

  TimeTileProblem wide = heat_on({384, 384, 192});
  wide.inputs[0].radius = {4, 4, 4};
  EXPECT_EQ(plan_time_tiles(wide, {.depth = 0}).depth, 1);
  EXPECT_EQ(plan_time_tiles(heat_on({384, 384, 3}), {.depth = 8}).depth, 1);
}

TEST(TimeTiles, TheirMessagesAddAtMostAQuarterToTheFields) {
  for (const Index planes : {8, 16, 24, 32, 64}) {
    const int depth = plan_time_tiles(heat_on({512, 512, planes}), {.depth = 0}).depth;
    // Two buffers with `depth` planes for each side, beside two fields.
    EXPECT_TRUE(depth == 1 || 4 * (Index{4} * depth) <= 2 * planes) << planes;
    EXPECT_TRUE(depth > 1 || planes < 32) << planes;
  }
}

}  // namespace
}  // namespace halocart::detail
