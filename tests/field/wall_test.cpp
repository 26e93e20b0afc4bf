#include <cmath>
#include <limits>

#include "support/ghosts.hpp"

namespace {

/// The value at any index, by the definition: Dirichlet on lower walls and Neumann on upper ones,
/// on cells of size 1. All numbers are small integers or halves, so they are exact.
struct Model {
  hc::Index3 cells;
  std::array<bool, 3> periodic;
  hc::Location location;

  static double g(const hc::Point& at) { return 2 * at[0] + 4 * at[1] + 6 * at[2]; }
  [[nodiscard]] bool on_faces(int axis) const {
    return (static_cast<int>(location) >> axis & 1) != 0;
  }
  [[nodiscard]] double coordinate(int axis, Index i) const {
    return static_cast<double>(i) + (on_faces(axis) ? 0 : 0.5);
  }
  [[nodiscard]] double g_on_wall(const hc::Index3& at, int axis, Index wall) const {
    hc::Point point{coordinate(0, at[0]), coordinate(1, at[1]), coordinate(2, at[2])};
    point[axis] = static_cast<double>(wall);
    return g(point);
  }

  // NOLINTNEXTLINE(misc-no-recursion): a mirror image may be a ghost too
  [[nodiscard]] double value(hc::Index3 at) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) at[axis] = (at[axis] % cells[axis] + cells[axis]) % cells[axis];
    }
    for (int axis = 2; axis >= 0; --axis) {
      const Index shift = on_faces(axis) ? 0 : 1;
      hc::Index3 mirror = at;
      if (at[axis] < 0) {
        mirror[axis] = -at[axis] - shift;
        return 2 * g_on_wall(at, axis, 0) - value(mirror);
      }
      if (at[axis] > cells[axis] - shift) {
        mirror[axis] = 2 * cells[axis] - shift - at[axis];
        return value(mirror) +
               g_on_wall(at, axis, cells[axis]) * static_cast<double>(at[axis] - mirror[axis]);
      }
    }
    for (int axis = 2; axis >= 0; --axis) {
      if (on_faces(axis) && !periodic[axis] && at[axis] == 0) return g_on_wall(at, axis, 0);
    }
    return label_of(at[0], at[1], at[2]);
  }

  [[nodiscard]] hc::Grid grid(MPI_Comm comm, Ranks ranks) const {
    const hc::Point upper{static_cast<double>(cells[0]), static_cast<double>(cells[1]),
                          static_cast<double>(cells[2])};
    return {comm, {.cells = cells, .upper = upper, .periodic = periodic, .ranks = ranks}};
  }

  void set_walls(const hc::Field<double>& u) const {
    const auto given = [](hc::Position p) { return g({p.x, p.y, p.z}); };
    u.set_boundary(hc::dirichlet(given));
    for (int axis = 0; axis < 3; ++axis) {
      if (!periodic[axis]) u.set_boundary(hc::neumann(given), static_cast<hc::Wall>(2 * axis + 1));
    }
  }

  /// Its ghosts start as NaN.
  [[nodiscard]] hc::Field<double> field(const hc::Grid& on) const {
    hc::Field<double> u(on, "u", {.halo = 2, .location = location});
    set_walls(u);
    {
      const auto scope = u.modify();
      Kokkos::deep_copy(scope.view(), std::numeric_limits<double>::quiet_NaN());
    }
    u.fill(Labels{});
    return u;
  }
};

/// Every offset within a shape has its own weight.
KOKKOS_INLINE_FUNCTION int weight_of(Index i, Index j, Index k, bool diagonals) {
  const bool is_read = diagonals || int{i != 0} + int{j != 0} + int{k != 0} <= 1;
  return is_read ? static_cast<int>(63 + i + 5 * j + 25 * k) : 0;
}

struct WeightedSum {
  int x0, y0, z0, x1, y1, z1;
  bool diagonals;

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> in, hc::Out<double> sum) const {
    sum() = 0;
    for (int k = z0; k <= z1; ++k) {
      for (int j = y0; j <= y1; ++j) {
        for (int i = x0; i <= x1; ++i) {
          if (const int weight = weight_of(i, j, k, diagonals)) sum() += weight * in(i, j, k);
        }
      }
    }
  }
};

void expect_stencil_matches(const Model& model, const hc::Grid& grid, const hc::Shape& shape,
                            hc::Location written) {
  const hc::Field<double> u = model.field(grid);
  const hc::Field<double> out(grid, "out", {.halo = 0, .location = written});
  const auto [x0, y0, z0] = shape.lower;
  const auto [x1, y1, z1] = shape.upper;
  hc::apply("sum", hc::read(u, shape), hc::write(out),
            WeightedSum{x0, y0, z0, x1, y1, z1, shape.diagonals});
  const hc::Box offsets{{x0, y0, z0}, {x1 + 1, y1 + 1, z1 + 1}};
  std::vector<double> expected;
  for_each_index(out.block(), [&](Index i, Index j, Index k) {
    double& sum = expected.emplace_back();
    for_each_index(offsets, [&](Index di, Index dj, Index dk) {
      sum += weight_of(di, dj, dk, shape.diagonals) * model.value({i + di, j + dj, k + dk});
    });
  });
  std::vector<double> found(expected.size());
  out.copy_to(found.data());
  EXPECT_EQ(found, expected) << "reading location " << static_cast<int>(model.location) << " at "
                             << static_cast<int>(written);
}

MPI_TEST(Wall, GhostsFollowTheirDefinitionAtEveryLocationCornersToo, {1, 1, 1}, {2, 2, 2},
         {3, 2, 2}) {
  for (const hc::Location location : all_locations) {
    for (const std::array<bool, 3>& periodic :
         {std::array{false, false, false}, std::array{true, false, false}}) {
      const Model model{{7, 4, 5}, periodic, location};
      const hc::Field<double> u = model.field(model.grid(comm, ranks));
      hc::exchange_halos(u);
      EXPECT_EQ(
          wrong_ghosts(u, [&](Index i, Index j, Index k, int) { return model.value({i, j, k}); }),
          0);
    }
  }
}

MPI_TEST(Wall, StencilsOfEveryShapeSeeThemWhereAWallMeetsANeighbour, {1, 1, 1}, {2, 2, 2},
         {1, 3, 2}) {
  // The first grid has blocks as thin as the halo, and the second leaves an interior to overlap.
  for (const hc::Index3& cells : {hc::Index3{4, 6, 4}, hc::Index3{6, 13, 10}}) {
    for (const hc::Location location :
         {hc::Location::cell, hc::Location::node, hc::Location::y_face}) {
      const Model model{cells, {true, false, false}, location};
      const hc::Grid grid = model.grid(comm, ranks);
      for (const hc::Shape& shape :
           {hc::Shape{}, hc::star(2), hc::box(1), hc::offsets({-2, -2, 0}, {0, 0, 2})}) {
        for (const hc::Location written : {hc::Location::cell, hc::Location::node})
          expect_stencil_matches(model, grid, shape, written);
      }
    }
  }
}

MPI_TEST(Wall, MayBeCloserTogetherThanTheHaloIsWide, {1, 1, 1}, {1, 1, 2}) {
  for (const hc::Location location : {hc::Location::cell, hc::Location::node}) {
    const Model model{{1, 1, 4}, {false, false, false}, location};
    for (const hc::Shape& shape : {hc::box(2), hc::offsets({-2, 0, 0}, {0, 2, 0})}) {
      expect_stencil_matches(model, model.grid(comm, ranks), shape, hc::Location::node);
    }
  }
}

MPI_TEST(Wall, DirichletValuesOnTheWallSurviveEveryWriteAndReachGhostsUnsent, {1, 1, 1},
         {3, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {3, 1, 1}, .ranks = ranks});
  const hc::Field<int> u(grid, "u", {.location = hc::Location::x_face});
  const hc::Field<int> other = u.like("other");
  u.set_boundary(hc::dirichlet(7), hc::Wall::x_lower);
  EXPECT_THAT(all_values(u), testing::ElementsAre(7, 0, 0, 0));
  other.fill(1);
  hc::swap_values(u, other);
  EXPECT_THAT(all_values(u), testing::ElementsAre(7, 1, 1, 1));
  hc::exchange_halos(u);
  u.set_boundary(hc::dirichlet(9), hc::Wall::x_lower);
  const hc::Field<int> heir = u.like("heir");
  hc::apply(
      "shift", hc::read(u, hc::star(1)), hc::write(heir),
      KOKKOS_LAMBDA(hc::In<int> in, hc::Out<int> out) { out() = in(-1, 0, 0); });
  EXPECT_THAT(all_values(heir), testing::ElementsAre(9, 9, 1, 1));
}

MPI_TEST(Wall, ComponentsHaveTheirOwnAndACustomOneExtrapolates, {1, 1, 1}, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .upper = {4, 4, 4}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 2, .components = 3});
  u.set_boundary(hc::custom(KOKKOS_LAMBDA(hc::Inner<double> inner, int depth, hc::Position) {
    return inner(0) + depth * (inner(0) - inner(1));
  }));
  u.set_boundary(hc::custom(KOKKOS_LAMBDA(hc::Inner<double> inner, int, hc::Position p) {
                   return p.x * p.y * p.z + inner[2]() - 5;
                 }),
                 hc::Wall::all, 1);
  u.set_boundary(hc::neumann(0), hc::Wall::all, 2);
  u.fill(KOKKOS_LAMBDA(hc::Position p, int c) {
    return Kokkos::Array<double, 3>{{label_of(p.i, p.j, p.k), p.x * p.y * p.z, 5}}[c];
  });
  hc::exchange_halos(u);
  const auto expected = [](Index i, Index j, Index k, int c) {
    return std::array{label_of(i, j, k),
                      static_cast<double>((2 * i + 1) * (2 * j + 1) * (2 * k + 1)) / 8, 5.0}[c];
  };
  EXPECT_EQ(wrong_ghosts(u, expected), 0);
}

MPI_TEST(Wall, ThatDoNotExistAreRefused, {2, 1, 1}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}, .periodic = {false, true, false}}),
                            "u");
  EXPECT_ERROR("the y axis is periodic", u.set_boundary(hc::dirichlet(0), hc::Wall::y_upper));
  EXPECT_ERROR("has no component 1", u.set_boundary(hc::dirichlet(0), hc::Wall::all, 1));
}

}  // namespace
