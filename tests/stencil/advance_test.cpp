#include <random>

#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/device_watch.hpp"
#include "support/mpi_test.hpp"

namespace {

/// Reads every offset of a box or star, each with a weight of its own, and mixes the components.
template <class T>
struct Blend {
  int radius;
  bool diagonals;
  int components;

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> u, hc::Out<T> out, hc::In<float> c,
                                         hc::Position p) const {
    for (int n = 0; n < components; ++n) {
      const hc::In<T> other = u[components - 1 - n];
      double total = c(1, 0, 0) * c(0, -1, 0) + c(0, 0, 1) / 2 + c(0, 0, -1) + p.x * p.dz_upper +
                     static_cast<double>(p.i - 2 * p.j + 3 * p.k) / 64;
      for (int d = -radius; d <= radius; ++d) {
        total += 0.01 * (d + 5) * (other(d, 0, 0) - 2 * other(0, d, 0) + 3 * u[n](0, 0, d));
        if (diagonals) total += 0.02 * (other(d, -d, 1) - u[n](-1, d, d));
      }
      out[n]() = static_cast<T>(total);
    }
  }
};

struct Case {
  hc::GridOptions grid;
  hc::FieldOptions field;
  hc::Location coefficient;
  int radius;
  bool diagonals;
  int steps;
  std::array<Index, 3> tile;
  unsigned walls;  ///< two bits for each
};

Case random_case(std::mt19937& random, Ranks ranks) {
  const auto from = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  Case c{};
  c.radius = from(1, 2);
  c.diagonals = from(0, 1) == 1;
  c.grid.ranks = ranks;
  for (int axis = 0; axis < 3; ++axis) {
    c.grid.periodic[axis] = from(0, 2) == 0;
    const bool flat = axis > 0 && ranks[axis] == 1 && from(0, 4) == 0;
    c.grid.cells[axis] =
        flat ? from(1, c.grid.periodic[axis] ? 1 : 3) : ranks[axis] * from(8, 11) + from(0, 1);
  }
  if (ranks[0] == 1 && from(0, 3) == 0) c.grid.cells[0] = from(65, 70);
  c.grid.z = [](double s) { return s + s * s; };
  c.field = {.halo = c.radius,
             .location = all_locations[from(0, 1) == 0 ? 0 : from(0, 7)],
             .components = from(1, 2)};
  c.coefficient = from(0, 1) == 0 ? c.field.location : hc::Location::node;
  c.steps = from(4, 9);
  c.tile = {from(2, 5), from(1, 12), from(0, 1) == 0 ? 0 : from(3, 7)};
  c.walls = static_cast<unsigned>(random());
  return c;
}

template <class T>
void set_walls(const hc::Field<T>& field, unsigned kinds) {
  const auto varying = [](hc::Position p) {
    return p.x - p.y * p.z + static_cast<double>(p.j) / 8;
  };
  for (int n = 0; n < 6; ++n, kinds /= 4) {
    if (field.grid().periodic()[n / 2]) continue;
    const auto wall = static_cast<hc::Wall>(n);
    if (kinds % 4 == 0) field.set_boundary(hc::dirichlet(0.5), wall);
    if (kinds % 4 == 1) field.set_boundary(hc::dirichlet(varying), wall, 0);
    if (kinds % 4 == 2) field.set_boundary(hc::neumann(-2), wall);
    if (kinds % 4 == 3) field.set_boundary(hc::neumann(varying), wall);
  }
}

/// Returns whether it was tiled.
template <class T>
bool expect_same_as_apply(MPI_Comm comm, const Case& c) {
  const hc::Grid grid(comm, c.grid);
  hc::detail::GridState& state = hc::detail::state_of(grid);
  state.thresholds.time_tile = c.tile;
  state.thresholds.cache_bytes = c.steps % 2 == 0 ? 0 : Index{1} << 40U;
  const hc::Field<float> coefficient(grid, "c", {.location = c.coefficient});
  set_walls(coefficient, c.walls / 64);
  coefficient.fill(Noise{});
  const hc::Field<T> u(grid, "u", c.field);
  set_walls(u, c.walls);
  const std::array fields{u, u.like("next"), u.like("plain"), u.like("plain next")};
  fields[0].fill(Noise{});
  fields[2].fill(Noise{});

  const hc::Shape shape = c.diagonals ? hc::box(c.radius) : hc::star(c.radius);
  const Blend<T> kernel{c.radius, c.diagonals, c.field.components};
  hc::advance("tiled", c.steps, u, fields[1], shape, hc::read(coefficient, hc::star(1)),
              hc::position(), kernel);
  const bool tiled = state.passes > 0;
  state.thresholds.cache_bytes = Index{1} << 40U;
  for (int step = 0; step < c.steps; ++step) {
    hc::apply("plain", hc::read(fields[2], shape), hc::write(fields[3]),
              hc::read(coefficient, hc::star(1)), hc::position(), kernel);
    hc::swap_values(fields[2], fields[3]);
  }
  EXPECT_TRUE(all_same_bits(all_values(fields[0]), all_values(fields[2])));
  EXPECT_TRUE(all_same_bits(all_values(fields[1]), all_values(fields[3])));
  return tiled;
}

MPI_TEST(Advance, EqualsRoundsOfApplyBitForBit, {1, 1, 1}, {2, 1, 1}, {1, 3, 1}, {1, 1, 2},
         {2, 2, 2}) {
  std::mt19937 random(100 * ranks[0] + 10 * ranks[1] + ranks[2]);
  const int cases = ranks == Ranks{1, 1, 1} ? 60 : ranks[0] * ranks[1] > 2 ? 8 : 16;
  int tiled = 0;
  for (int n = 0; n < cases; ++n) {
    SCOPED_TRACE(n);
    const Case c = random_case(random, ranks);
    tiled +=
        (n % 3 == 0 ? expect_same_as_apply<float>(comm, c) : expect_same_as_apply<double>(comm, c))
            ? 1
            : 0;
  }
  if (!hc::detail::fields_on_device()) {
    EXPECT_GE(tiled, cases * 3 / 4);
  }
}

/// Moves the field by one cell along each axis. Its Out comes last.
struct Shift {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<int> u, hc::In<int> add, hc::Out<int> out) const {
    out() = u(-1, -1, -1) + add();
  }
};

/// Shifts a field on an uneven split, in tiles of four steps.
struct UnevenShift {
  explicit UnevenShift(MPI_Comm comm)
      : u(grid_on(comm), "u"), next(u.like("next")), add(u.grid(), "add", {.halo = 0}) {
    u.fill(Labels{});
    add.fill(2);
  }
  static hc::Grid grid_on(MPI_Comm comm) {
    const int rank = hc::detail::rank_in(comm);
    const std::array<Index, 4> cuts{0, 8, 29, 40};
    hc::Grid grid = hc::Grid::adopt(comm, {.cells = {40, 9, 8}, .periodic = {true, true, true}},
                                    {{cuts[rank], 0, 0}, {cuts[rank + 1], 9, 8}});
    hc::detail::state_of(grid).thresholds.time_tile = {4};
    return grid;
  }
  /// Takes nine steps.
  void operator()() const {
    hc::advance("shift", 9, u, next, hc::offsets({-1, -1, -1}, {0, 0, 0}), hc::read(add), Shift{});
  }

  hc::Field<int> u, next, add;
};

MPI_TEST(Advance, ReachesAcrossAnUnevenSplit, {3, 1, 1}) {
  const UnevenShift shift(comm);
  shift();
  EXPECT_EQ(wrong_values(shift.u, [](Index i, Index j, Index k,
                                     int) { return label_of((i + 31) % 40, j, (k + 7) % 8) + 18; }),
            0);
}

MPI_TEST(Advance, AllocatesInItsFirstCallsOnly, {3, 1, 1}) {
  if (steps_allocate()) GTEST_SKIP() << "the checks allocate, or Kokkos does";
  const UnevenShift shift(comm);
  for (int n = 0; n < 8; ++n) shift();  // until each place in a pass has been guarded once
  EXPECT_EQ(Counters::during(shift).allocations, 0);
}

MPI_TEST(Advance, TakesThePlainPathForACustomWall, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 16}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.time_tile = {4};
  const hc::Field<int> u(grid, "u");
  const hc::Field<int> zero = u.like("zero");
  u.set_boundary(hc::custom(KOKKOS_LAMBDA(hc::Inner<int>, int, hc::Position) { return 7; }));
  hc::advance("shift", 5, u, u.like("next"), hc::box(1), hc::read(zero), Shift{});
  EXPECT_EQ(wrong_values(
                u, [](Index i, Index j, Index k, int) { return std::min({i, j, k}) < 5 ? 7 : 0; }),
            0);
}

MPI_TEST(Advance, NamesArgumentsThatDoNotGoTogether, {1, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}});
  const hc::Field<int> u(grid, "u");
  const hc::Field<int> next = u.like("next");
  const hc::Field<int> wide(grid, "wide", {.halo = 2});
  EXPECT_ERROR("cannot advance by -1 steps",
               hc::advance("a", -1, u, next, hc::box(1), hc::read(wide), Shift{}));
  EXPECT_ERROR("the same type, halo",
               hc::advance("a", 1, u, wide, hc::box(1), hc::read(next), Shift{}));
  EXPECT_ERROR("its halo there is 1",
               hc::advance("a", 9, u, next, hc::box(2), hc::read(wide), Shift{}));
  EXPECT_ERROR("got 'u' twice", hc::advance("a", 1, u, u, {}, hc::read(wide), Shift{}));
}

MPI_TEST(Advance, AProfilerSeesRegionsForStencilsExchangesAndProbes, {1, 1, 2}) {
  namespace tools = Kokkos::Tools::Experimental;
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Field<int> u(grid, "u");
  const hc::Field<int> next = u.like("next");
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}});
  tools::set_push_region_callback([](const char* name) { note_event(name); });
  const std::vector<std::string> events = events_during([&] {
    hc::advance("shift", 1, u, next, hc::box(1), hc::read(u), Shift{});
    EXPECT_EQ(probes.sample(u).at(0), 0);
  });
  tools::set_push_region_callback(nullptr);
  EXPECT_THAT(events, testing::IsSupersetOf({"halocart advance", "halocart stencil",
                                             "halocart exchange", "halocart probes"}));
}

}  // namespace
