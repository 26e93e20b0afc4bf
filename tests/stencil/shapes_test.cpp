// `read` with a shape for each component.

#include <random>

#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/walls.hpp"

namespace {

constexpr int shaped_components = 4;

struct Range {
  int lower, upper;
};

/// Adds up all that each component's shape allows, with weights that tell the offsets apart.
struct SumOverShapes {
  explicit SumOverShapes(const std::array<hc::Shape, shaped_components>& shapes) {
    for (int c = 0; c < shaped_components; ++c) {
      diagonals[c] = shapes[c].diagonals;
      for (int axis = 0; axis < 3; ++axis)
        ranges[3 * c + axis] = {shapes[c].lower[axis], shapes[c].upper[axis]};
    }
  }
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> in, hc::Out<double> out) const {
    for (int c = 0; c < shaped_components; ++c) {
      double sum = 0;
      for (int k = ranges[3 * c + 2].lower; k <= ranges[3 * c + 2].upper; ++k) {
        for (int j = ranges[3 * c + 1].lower; j <= ranges[3 * c + 1].upper; ++j) {
          for (int i = ranges[3 * c].lower; i <= ranges[3 * c].upper; ++i) {
            if (diagonals[c] || !hc::detail::is_diagonal(i, j, k))
              sum += in[c](i, j, k) * noise_at(i + 2, j + 2, k + 2);
          }
        }
      }
      out[(c + 1) % shaped_components]() = sum;
    }
  }

  Kokkos::Array<Range, std::size_t{3} * shaped_components> ranges{};
  Kokkos::Array<bool, shaped_components> diagonals{};
};

std::array<hc::Shape, shaped_components> random_shapes(std::mt19937& random) {
  std::array<hc::Shape, shaped_components> shapes;
  const auto width = [&] { return std::max(static_cast<int>(random() % 5) - 2, 0); };
  for (hc::Shape& shape : shapes)
    shape = {{-width(), -width(), -width()}, {width(), width(), width()}, random() % 2 == 0};
  return shapes;
}

void set_wall_from_another_component(const hc::Field<double>& u) {
  u.set_boundary(
      hc::custom(KOKKOS_LAMBDA(hc::Inner<double> inner, int, hc::Position) { return inner[2](0); }),
      hc::Wall::all, 1);
}

MPI_TEST(Shapes, AShapeForEachComponentGivesTheBitsOfOneForAll, {1, 1, 1}, {2, 1, 2}, {3, 2, 2}) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    hc::GridOptions options{.ranks = ranks};
    for (int axis = 0; axis < 3; ++axis) {
      options.cells[axis] = Index{ranks[axis]} * (seed % 4 == 0 && axis > 0 ? 14 : 2) +
                            static_cast<Index>(random() % 3);
      options.periodic[axis] = random() % 2 == 0;
    }
    const hc::Grid grid(comm, options);
    hc::detail::state_of(grid).thresholds.time_tile = {2, 3};
    if (seed % 3 == 0) hc::detail::state_of(grid).thresholds.cache_bytes = 0;
    const auto first = random_shapes(random);
    const auto second = random_shapes(random);
    const hc::FieldOptions kind{
        .halo = 2, .location = all_locations[random() % 8], .components = shaped_components};
    const hc::Location other = all_locations[random() % 8];
    const auto run = [&](const auto& first_shape, const auto& second_shape) {
      const hc::Field<double> u(grid, "u", kind);
      set_random_walls(u, seed);
      if (seed % 5 == 1) set_wall_from_another_component(u);
      const hc::Field<double> next = u.like("next");
      const hc::Field<double> seen(grid, "seen",
                                   {.location = other, .components = shaped_components});
      u.fill(Noise{});
      hc::Program step(grid);
      step.apply("look", hc::read(u, second_shape), hc::write(seen), SumOverShapes(second));
      step.apply("mix", hc::read(u, first_shape), hc::write(next), SumOverShapes(first));
      step.swap_values(u, next);
      step.run(seed % 4 == 0 ? 5 : 2);
      return std::pair(all_values(u), all_values(seen));
    };
    const auto expected = run(hc::box(2), hc::box(2));
    const auto found = run(first, second);
    EXPECT_TRUE(all_same_bits(found.first, expected.first)) << "seed " << seed;
    EXPECT_TRUE(all_same_bits(found.second, expected.second)) << "seed " << seed;
  }
}

MPI_TEST(Shapes, OnlyTheGhostsThatAComponentLacksAreSent, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {6, 10, 14}, .periodic = {true, true, true}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.components = shaped_components});
  const hc::Field<double> out = u.like("out");
  const std::array shapes{hc::Shape{}, hc::toward(1, 0, 0), hc::toward(0, -1, 1),
                          hc::along(2, -1, 1)};
  const auto values_sent = [&](const auto& shape) {
    return Counters::during([&] {
             hc::apply("mix", hc::read(u, shape), hc::write(out), SumOverShapes(shapes));
           }).sent_bytes /
           8;
  };
  // The first calls also compare ghosts where that is asked for.
  values_sent(shapes);
  values_sent(hc::box(1));
  u.fill(Noise{});
  EXPECT_EQ(values_sent(shapes), 5 * 7 + (3 * 7 + 3 * 5 + 3) + 2 * 3 * 5);
  EXPECT_EQ(values_sent(shapes), 0);
  EXPECT_EQ(values_sent(hc::box(1)), shaped_components * (5 * 7 * 9 - 3 * 5 * 7));
  u.fill(Noise{});
  values_sent(hc::box(1));
  EXPECT_EQ(values_sent(shapes), 0);
  if (steps_allocate()) return;
  EXPECT_EQ(Counters::during([&] {
              u.fill(0);
              values_sent(shapes);
            }).allocations,
            0);
}

MPI_TEST(Shapes, EachComponentIsHeldToItsOwnShape, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.components = shaped_components});
  const hc::Field<double> out = u.like("out");
  const std::array shapes{hc::box(1), hc::Shape{}, hc::along(1, 0, 1), hc::Shape{}};
  const auto mix = [&](const std::vector<hc::Shape>& declared) {
    hc::apply("mix", hc::read(u, declared), hc::write(out), SumOverShapes(shapes));
  };
  EXPECT_ERROR(
      "reads component 2 of 'u' at offset (0, 1, 0), outside that component's shape "
      "star({0, -1, 0}, {0, 0, 0})",
      mix({hc::box(1), {}, hc::along(1, -1, 0), {}}));
  EXPECT_ERROR("has 4 components, but got 2 shapes", mix({hc::box(1), hc::box(1)}));
  EXPECT_ERROR("at distance 2 along z", mix({hc::box(1), {}, hc::box(1), hc::toward(0, 0, -2)}));
}

}  // namespace
