// The argument `table`.

#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

struct Material {
  float scale;
  std::int8_t shift;
};

struct LookUp {
  KOKKOS_INLINE_FUNCTION void operator()(hc::Out<double> out, hc::Lookup<Material> materials,
                                         double x, float y, std::int8_t z, hc::Position at) const {
    const Material material = materials[(at.i + at.k) % materials.size()];
    out() = material.scale * (x + y + z) + material.shift;
  }
};

template <class T>
std::vector<T> ramp_of(Index count, int step) {
  std::vector<T> values(count);
  for (Index n = 0; n < count; ++n) values[n] = static_cast<T>(n * step);
  return values;
}

MPI_TEST(Tables, AKernelSeesTheEntriesOfItsCallByGlobalIndex, {1, 1, 1}, {2, 2, 3}) {
  const hc::Grid grid(comm, {.cells = {80, 4, 6}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.cache_bytes = 0;  // for chunks
  hc::detail::state_of(grid).thresholds.tunes = false;
  const hc::Field<double> u(grid, "u", {.location = hc::Location::y_face});
  std::array materials{Material{1, 2}, Material{-3, 4}, Material{0.5, -6}};
  const auto xs = ramp_of<double>(80, 1000);
  const auto ys = ramp_of<float>(5, 100);
  EXPECT_EQ(u.coordinates(hc::Axis::y), (std::vector{0.0, 0.25, 0.5, 0.75, 1.0}));
  EXPECT_EQ(u.coordinates(hc::Axis::x).at(79), 1 - 0.5 / 80);
  const auto zs = ramp_of<std::int8_t>(6, 1);
  for (int call = 0; call < 3; ++call) {
    ++materials[1].scale;
    const Counters used = Counters::during([&] {
      hc::apply("look up", hc::write(u), hc::table(materials), hc::table(xs, hc::Axis::x),
                hc::table(ys, hc::Axis::y), hc::table(std::span(zs), hc::Axis::z), hc::position(),
                LookUp{});
    });
    EXPECT_TRUE(call < 2 || steps_allocate() || used.allocations == 0);
    EXPECT_EQ(wrong_values(u,
                           [&](Index i, Index j, Index k, int) {
                             const auto [scale, shift] = materials[(i + k) % 3];
                             return scale * static_cast<double>(1000 * i + 100 * j + k) + shift;
                           }),
              0);
  }
}

struct AddFromBelow {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> u, hc::Out<double> out, double height,
                                         hc::Lookup<int> factor) const {
    out() = u(0, -1, 0) + height * factor[1];
  }
};

MPI_TEST(Tables, AProgramKeepsACopyAndStillSharesPasses, {1, 1, 1}, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {4, 16, 32}, .periodic = {true, true, true}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.time_tile = {4, 3};
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> next = u.like("next");
  std::vector<double> heights = ramp_of<double>(32, 1);
  hc::Program step(grid);
  step.apply("add", hc::read(u, hc::star(1)), hc::write(next), hc::table(heights, hc::Axis::z),
             hc::table(std::vector{0, 2}), AddFromBelow{});
  step.swap_values(u, next);
  std::ranges::reverse(heights);
  step.run(9);
  EXPECT_EQ(hc::detail::state_of(grid).passes > 0, !hc::detail::fields_on_device());
  hc::advance("add", 5, u, next, hc::star(1), hc::table(heights, hc::Axis::z),
              hc::table(std::array{0, 3}), AddFromBelow{});
  EXPECT_EQ(
      wrong_values(u, [](Index, Index, Index k, int) { return 9 * 2 * k + 5 * 3 * (31 - k); }), 0);
}

MPI_TEST(Tables, AWrongSizeOrEntryIsRefused, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 2, 3}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> out = u.like("out");
  const auto add = [&](std::size_t heights, std::size_t factors) {
    hc::apply("add", hc::read(u, hc::star(1)), hc::write(out),
              hc::table(std::vector<double>(heights), hc::Axis::x),
              hc::table(std::vector<int>(factors)), AddFromBelow{});
  };
  EXPECT_ERROR("has a table of 2 entries along x, but 'out' has 4 values there", add(2, 2));
  EXPECT_ERROR("uses entry 1 of a table that has only entries 0 to 0", add(4, 1));
  EXPECT_ERROR("uses entry 1 of a table that has none", add(4, 0));
}

}  // namespace
