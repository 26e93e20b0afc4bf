// One rank's share of the set-up, on 27 ranks and on a million. The time follows from the boxes and
// allocations that are counted here; benchmark-scale measures it.

#include <gtest/gtest.h>

#include "geometry/routes.hpp"
#include "support/counters.hpp"

namespace halocart::detail {
namespace {

struct Cost {
  std::int64_t allocations, allocated_bytes;
  Index messages, boxes, ghosts, probe_messages;

  friend bool operator==(const Cost&, const Cost&) = default;
};

/// For a rank in the middle, with 8^3 cells and a probe on each of its corners.
Cost cost_with(int parts) {
  const Index n = Index{8} * parts;
  const Geometry geometry{make_axes({.cells = {n, n, n}, .periodic = {true, true, true}}),
                          Split::even({n, n, n}, {parts, parts, parts})};
  const Parts part{parts / 2, parts / 2, parts / 2};
  const Box block = geometry.split.block(part);
  const Widths two{{{2, 2}, {2, 2}, {2, 2}}};
  Cost cost{};
  const Counters counters = Counters::during([&] {
    for (const Routes::Neighbour& route :
         make_routes(geometry, part, Location::cell, {{}, two, two}).neighbours) {
      cost.messages += route.sends.empty() ? 0 : 1;
      cost.boxes += std::ssize(route.sends) + std::ssize(route.receives);
      for (const Box& box : route.receives) cost.ghosts += box.count();
    }
    std::vector<int> partners;
    for (int corner = 0; corner < 8; ++corner) {
      Point point{};
      for (int axis = 0; axis < 3; ++axis)
        point[axis] =
            geometry.axes[axis].face(((corner >> axis & 1) == 0 ? block.lower : block.upper)[axis]);
      for (const int owner : geometry.owners(geometry.locate(point).value())) {
        if (std::ranges::count(partners, owner) == 0) partners.push_back(owner);
      }
    }
    cost.probe_messages = std::ssize(partners) - 1;
  });
  cost.allocations = counters.allocations;
  cost.allocated_bytes = counters.allocated_bytes;
  return cost;
}

TEST(Scale, ARanksPlansForHalosAndOwnedProbesAreTheSameOnAMillionRanks) {
  const Cost few = cost_with(3);
  EXPECT_EQ(few.messages, 26);
  EXPECT_EQ(few.ghosts, 12 * 12 * 12 - 8 * 8 * 8);
  EXPECT_EQ(few.probe_messages, 26);
  EXPECT_GT(few.allocated_bytes, 0);
  EXPECT_TRUE(cost_with(100) == few);
}

}  // namespace
}  // namespace halocart::detail
