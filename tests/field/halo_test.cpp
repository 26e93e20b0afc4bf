#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/ghosts.hpp"

namespace {

constexpr std::array all_periodic{true, true, true};

template <class T>
hc::Field<T> labelled(const hc::Grid& grid, const hc::FieldOptions& options) {
  hc::Field<T> field(grid, "labels", options);
  field.fill(Labels{});
  return field;
}

template <class T>
void expect_wrapped_ghosts(const hc::Grid& grid, const hc::FieldOptions& options) {
  const hc::Field<T> field = labelled<T>(grid, options);
  hc::exchange_halos(field);
  EXPECT_EQ(wrong_ghosts(field, wrapped_labels(grid.cells())), 0);
}

MPI_TEST(Halo, EveryGhostOfAPeriodicGridHoldsTheWrappedIndex, {1, 1, 1}, {2, 1, 1}, {3, 1, 1},
         {2, 2, 2}, {2, 3, 2}) {
  const hc::Grid grid(comm, {.cells = {37, 7, 5}, .periodic = all_periodic, .ranks = ranks});
  for (const hc::Location location : all_locations)
    expect_wrapped_ghosts<double>(grid, {.halo = 2, .location = location});
  expect_wrapped_ghosts<float>(grid, {.halo = {3, 0, 1}, .components = 3});
  expect_wrapped_ghosts<std::int32_t>(grid, {});
  expect_wrapped_ghosts<std::uint64_t>(grid, {});
  expect_wrapped_ghosts<Kokkos::complex<float>>(grid, {});
  expect_wrapped_ghosts<Kokkos::complex<double>>(grid, {.components = 2});
}

MPI_TEST(Halo, BlocksOneCellThickGetAll26Directions, {3, 3, 1}) {
  expect_wrapped_ghosts<double>(
      hc::Grid(comm, {.cells = {3, 3, 2}, .periodic = all_periodic, .ranks = ranks}), {});
}

MPI_TEST(Halo, MayBeWiderThanAnAxisThatIsNotSplit, {1, 1, 1}, {1, 2, 1}) {
  for (const hc::Index3& cells : {hc::Index3{1, 8, 1}, hc::Index3{3, 9, 2}}) {
    expect_wrapped_ghosts<double>(
        hc::Grid(comm, {.cells = cells, .periodic = all_periodic, .ranks = ranks}), {.halo = 4});
  }
}

MPI_TEST(Halo, WiderThanANeighboursBlockIsRefusedWithASplitThatWorks, {4, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {11, 6, 6}, .ranks = ranks});
  EXPECT_ERROR("11 cells on 4 ranks leave a block of only 2; an even split with ranks = (1, 2, 2)",
               hc::Field<double>(grid, "u", {.halo = 3}));
}

MPI_TEST(Halo, FieldsOfMixedTypesShareOneMessageForEachNeighbour, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {5, 6, 7}, .periodic = all_periodic, .ranks = ranks});
  const hc::Field<std::int8_t> bytes(grid, "bytes");
  bytes.fill(KOKKOS_LAMBDA(hc::Position p) { return -p.k; });
  const auto wide = labelled<double>(grid, {.halo = 2, .components = 2});
  const auto nodes = labelled<float>(grid, {.location = hc::Location::node});
  EXPECT_EQ(Counters::during([&] { hc::exchange_halos(bytes, wide, nodes); }).messages, 7);
  EXPECT_EQ(wrong_ghosts(bytes, [](Index, Index, Index k, int) { return -((k + 7) % 7); }), 0);
  EXPECT_EQ(wrong_ghosts(wide, wrapped_labels(grid.cells())), 0);
  EXPECT_EQ(wrong_ghosts(nodes, wrapped_labels(grid.cells())), 0);
}

void read_with(const hc::Field<double>& field, const hc::Shape& shape,
               const hc::Field<double>& out) {
  hc::apply(
      "copy", hc::read(field, shape), hc::write(out),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> to) { to() = in(); });
}

MPI_TEST(Halo, FreshGhostsAreNotExchangedAgain, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {6, 6, 6}, .ranks = ranks});
  const auto u = labelled<double>(grid, {.halo = 2});
  const hc::Field<double> out = u.like("out");
  const auto exchanges = [&](const hc::Shape& shape) {
    const std::int64_t before = hc::detail::state_of(grid).exchanges;
    read_with(u, shape, out);
    return hc::detail::state_of(grid).exchanges - before;
  };
  EXPECT_EQ(Counters::during([&] { read_with(u, hc::star(1), out); }).messages, 3);
  EXPECT_EQ(exchanges(hc::star(1)), 0);
  EXPECT_EQ(exchanges(hc::box(1)), 1);
  EXPECT_EQ(exchanges(hc::star(2)), 1);
  EXPECT_EQ(exchanges(hc::offsets({-1, -1, 0}, {0, 0, 0})), 0);
  u.set_boundary(hc::dirichlet(1));
  EXPECT_EQ(exchanges(hc::star(2)), 0);
  u.mark_modified();
  EXPECT_EQ(exchanges({}), 0);
  EXPECT_EQ(exchanges(hc::star(1)), 1);
  {
    const auto scope = u.modify();
  }
  EXPECT_EQ(exchanges(hc::star(1)), 1);
}

MPI_TEST(Halo, GhostsFetchedLayerByLayerAreAllRight, {1, 1, 1}, {2, 3, 2}) {
  const hc::Grid grid(comm, {.cells = {7, 9, 6}, .periodic = all_periodic, .ranks = ranks});
  const auto u = labelled<double>(grid, {.halo = 3});
  const hc::Field<double> out = u.like("out");
  for (const hc::Shape& shape : {hc::star(1), hc::offsets({-3, -3, -3}, {0, 0, 0}), hc::star(2),
                                 hc::offsets({0, 0, 0}, {3, 3, 3})}) {
    read_with(u, shape, out);
  }
  EXPECT_EQ(wrong_ghosts(u, wrapped_labels(grid.cells())), 0);
}

MPI_TEST(Halo, DepositsInGhostsReachTheirOwners, {1, 1, 1}, {2, 1, 1}, {3, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {6, 5, 4}, .periodic = {true, true, false}, .ranks = ranks});
  const hc::Field<int> count(grid, "count", {.components = 2});
  {
    // Each cell deposits on the 27 around it.
    const auto scope = count.modify();
    const auto& view = scope.view();
    const auto [nx, ny, nz] = count.block().extents();
    Kokkos::parallel_for(
        Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {nx, ny, nz}),
        KOKKOS_LAMBDA(Index i, Index j, Index k) {
          for (int n = 0; n < 27; ++n)
            Kokkos::atomic_add(&view(i + n % 3, j + n / 3 % 3, k + n / 9, 1), 1);
        });
  }
  hc::accumulate_halos(count);
  hc::accumulate_halos(count);  // the ghosts are empty now
  EXPECT_EQ(wrong_values(count, [](Index, Index, Index, int c) { return c * 27; }), 0);
}

}  // namespace
