#include <cmath>
#include <set>

#include "geometry/geometry.hpp"
#include "support/errors.hpp"
#include "support/property.hpp"

namespace halocart::detail {
namespace {

/// The definition: the blocks that contain a point, which is given in half cells.
std::multiset<int> blocks_containing(const Geometry& geometry, const Index3& halves) {
  std::multiset<int> ranks;
  const auto [x, y, z] = geometry.split.parts();
  for (int rank = 0; rank < x * y * z; ++rank) {
    const Box block = geometry.split.block(geometry.split.part_of_rank(rank));
    bool contains = !block.empty();
    for (int axis = 0; axis < 3; ++axis) {
      const Index period = geometry.axes[axis].periodic() ? 2 * geometry.axes[axis].cells() : 0;
      const auto within = [&](Index half) {
        return half >= 2 * block.lower[axis] && half <= 2 * block.upper[axis];
      };
      contains = contains && (within(halves[axis]) || within(halves[axis] - period) ||
                              within(halves[axis] + period));
    }
    if (contains) ranks.insert(rank);
  }
  return ranks;
}

TEST(Owners, AreTheDistinctClosedBlocksThatContainThePoint) {
  EXPECT_TRUE(rc::check([] {
    GridOptions options;
    Parts parts{};
    Index3 halves{};
    Point point{};
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = any_of(1, 5);
      options.cells[axis] = cells;
      options.lower[axis] = 0.1 * any_of(-30, 30);
      options.upper[axis] = options.lower[axis] + 0.1 * cells;
      options.periodic[axis] = any_bool();
      parts[axis] = any_of(1, 5);
      halves[axis] = any_bool() ? 2 * any_of(0, cells) : any_of(0, 2 * cells);
      const int laps = options.periodic[axis] ? any_of(-2, 2) : 0;
      point[axis] =
          options.lower[axis] + 0.05 * static_cast<double>(halves[axis]) + 0.1 * cells * laps;
      point[axis] = std::nextafter(point[axis], point[axis] + any_of(-1, 1));
    }
    const Geometry geometry{make_axes(options), Split::even(options.cells, parts)};
    const Owners owners = geometry.owners(geometry.locate(point).value());
    RC_ASSERT(std::multiset<int>(owners.begin(), owners.end()) ==
              blocks_containing(geometry, halves));
    const std::vector<int> near = geometry.neighbours(geometry.split.part_of_rank(owners.ranks[0]));
    for (int n = 1; n < owners.count; ++n)
      RC_ASSERT(std::ranges::binary_search(near, owners.ranks[n]));
  }));
}

TEST(GridAxis, SnapsWithinRoundingAndNoFurther) {
  const GridAxis axis(0, {.cells = {10, 1, 1}});
  EXPECT_TRUE(axis.locate(0.3 + 0.9e-10).value().on_face);
  EXPECT_FALSE(axis.locate(0.3 + 1.1e-10).value().on_face);
  EXPECT_EQ(axis.locate(1 + 0.9e-10).value().coordinate, 1);
  EXPECT_FALSE(axis.locate(1 + 1.1e-10));
  EXPECT_FALSE(axis.locate(std::nan("")));

  const GridAxis far(0, {.cells = {10, 1, 1}, .lower = {1e9, 0, 0}, .upper = {1e9 + 1, 1, 1}});
  EXPECT_TRUE(far.locate(std::nextafter(1e9 + 0.3, 0)).value().on_face);
}

TEST(GridAxis, RefusesFacesThatAreNoGrid) {
  EXPECT_ERROR("0 cells along y", make_axes({.cells = {1, 0, 1}}));
  EXPECT_ERROR("the limit is", make_axes({.cells = {1'000'000, 1'000'000, 1'000'000}}));
  EXPECT_ERROR("lower must be below upper", make_axes({.upper = {1, 1, 0}}));
  EXPECT_ERROR("has 2 coordinates, but 2 cells need 3",
               make_axes({.cells = {2, 1, 1}, .x = {0.0, 1.0}}));
  EXPECT_ERROR("must increase", make_axes({.cells = {2, 1, 1}, .x = {0.0, 2.0, 1.0}}));
  EXPECT_ERROR("face 0 along z is -inf", make_axes({.z = [](double s) { return std::log(s); }}));
}

}  // namespace
}  // namespace halocart::detail
