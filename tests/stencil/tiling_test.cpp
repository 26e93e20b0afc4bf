#include "stencil/tiling.hpp"

#include "support/property.hpp"

namespace halocart::detail {
namespace {

bool partition(const std::vector<Box>& parts, const Box& whole) {
  Index points = 0;
  for (std::size_t n = 0; n < parts.size(); ++n) {
    points += parts[n].count();
    if (intersect(parts[n], whole).count() != parts[n].count()) return false;
    for (std::size_t m = 0; m < n; ++m) {
      if (!intersect(parts[n], parts[m]).empty()) return false;
    }
  }
  return points == whole.count();
}

Box any_box_in(const Box& block) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.lower[axis] = any_bool() ? 0 : any_of<Index>(0, block.upper[axis]);
    box.upper[axis] = any_bool() ? block.upper[axis] : any_of(box.lower[axis], block.upper[axis]);
  }
  return box;
}

TEST(Tiling, TilesCoverEveryPointOnce) {
  EXPECT_TRUE(rc::check([] {
    const Box box = any_box_in({{}, {any_of(1, 5000), any_of(1, 200), any_of(1, 50)}});
    const Pieces tiles = cache_tiles(box, any_of(1, 200), any_of(1, 9));
    std::vector<Box> parts(tiles.count());
    for (Index n = 0; n < tiles.count(); ++n) parts[n] = tiles[n];
    RC_ASSERT(partition(parts, box));
  }));
}

TEST(Tiling, InteriorAndRimCoverEveryPointOnceAndTheInteriorReadsNoGhost) {
  EXPECT_TRUE(rc::check([] {
    const Box block{{}, {any_of(1, 70), any_of(1, 9), any_of(1, 9)}};
    const Box box = any_box_in(block);
    Widths widths{};
    for (auto& sides : widths) sides = {any_of(0, 3), any_of(0, 3)};
    const auto [interior, rim] = separate_rim(box, block, widths, 16);
    std::vector<Box> parts(rim.begin(), rim.end());
    parts.push_back(interior);
    RC_ASSERT(partition(parts, box));
    for (int axis = 0; axis < 3 && !interior.empty(); ++axis) {
      RC_ASSERT(interior.lower[axis] - widths[axis][0] >= 0);
      RC_ASSERT(interior.upper[axis] + widths[axis][1] <= block.upper[axis]);
    }
  }));
}

}  // namespace
}  // namespace halocart::detail
