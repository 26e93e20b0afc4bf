#include <cmath>
#include <stdexcept>

#include "grid/grid_state.hpp"
#include "support/ghosts.hpp"

namespace {

MPI_TEST(Field, EveryValueIsStoredByExactlyOneRank, {3, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {7, 5, 3}, .periodic = {false, true, false}, .ranks = ranks});
  const std::array<int, 8> counts{7 * 5 * 3, 8 * 5 * 3, 7 * 5 * 3, 7 * 5 * 4,
                                  7 * 5 * 4, 8 * 5 * 4, 8 * 5 * 3, 8 * 5 * 4};
  for (std::size_t n = 0; n < counts.size(); ++n) {
    const hc::Field<std::int8_t> ones(grid, "ones", {.location = all_locations[n]});
    EXPECT_EQ(hc::max(ones), 0);
    ones.fill(1);
    EXPECT_EQ(hc::sum(ones), counts[n]);
  }
}

MPI_TEST(Field, PositionsComeFromTheFaces, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {3, 1, 1}, .ranks = ranks, .x = {1.0, 2.0, 4.0, 8.0}});
  const auto describe = KOKKOS_LAMBDA(hc::Position p, int c) {
    return Kokkos::Array<double, 4>{{p.x, p.dx, p.dx_lower, p.dx_upper}}[c];
  };
  const hc::Field<double> centres(grid, "centres", {.components = 4});
  centres.fill(describe);
  EXPECT_THAT(all_values(centres), testing::ElementsAre(1.5, 3, 6, 1, 2, 4, 1, 1.5, 3, 1.5, 3, 4));
  const hc::Field<double> faces(grid, "faces", {.location = hc::Location::x_face, .components = 4});
  faces.fill_from_host(describe);
  EXPECT_THAT(all_values(faces),
              testing::ElementsAre(1, 2, 4, 8, 1, 1.5, 3, 4, 1, 1, 2, 4, 1, 2, 4, 4));
}

MPI_TEST(Field, CopiesFromAndToStridedArrays, {1, 1, 1}, {2, 3, 1}) {
  const hc::Grid grid(comm, {.cells = {37, 5, 4}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.piece_bytes = 100;
  const hc::Field<float> u(grid, "u", {.components = 2});
  const hc::Box block = u.block();
  // As in C, z is the fastest index; the components lie together, with a gap after them.
  const hc::ArrayLayout layout{
      .strides = {3 * block.extent(2) * block.extent(1), 3 * block.extent(2), 3, 1}};
  std::vector<float> mine(3 * block.count(), -1);
  for_each_index(block, [&](Index i, Index j, Index k) {
    const Index at = (i - block.lower[0]) * layout.strides[0] +
                     (j - block.lower[1]) * layout.strides[1] + (k - block.lower[2]) * 3;
    for (int c = 0; c < 2; ++c) mine[at + c] = static_cast<float>(label_of(i, j, k, c));
  });
  u.copy_from(mine.data(), layout);
  EXPECT_EQ(wrong_values(u, label_of), 0);
  std::vector<float> back(mine.size(), -1);
  u.copy_to(back.data(), layout);
  EXPECT_EQ(back, mine);

  const Kokkos::View<float*, hc::MemorySpace> dense("dense", 2 * block.count());
  const hc::Field<float> v = u.like("v");
  u.copy_to(dense.data(), {.memory = hc::Memory::device});
  v.copy_from(dense.data(), {.memory = hc::Memory::device});
  EXPECT_EQ(wrong_values(v, label_of), 0);
}

MPI_TEST(Field, SwapShowsThroughEveryHandleAndKeepsNames, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 1, 1}});
  const std::vector<hc::Field<int>> handles(2, hc::Field<int>(grid, "a"));
  const hc::Field<int> b = handles[0].like("b");
  b.fill(3);
  hc::swap_values(handles[0], b);
  EXPECT_EQ(hc::sum(handles[1]), 12);
  EXPECT_EQ(hc::sum(b), 0);
  EXPECT_EQ(handles[1].name(), "a");
  EXPECT_ERROR("'a' is given twice", hc::accumulate_halos(handles));
  EXPECT_ERROR("'b' and 'c' differ", hc::swap_values(b, hc::Field<int>(grid, "c", {.halo = 2})));
}

MPI_TEST(Field, RowsAreAlignedAndAFlatAxisTakesNoMemory, {1, 2, 1}) {
  const hc::Grid grid(comm,
                      {.cells = {510, 8, 1}, .periodic = {false, false, true}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(u.data()) % 64, 0U);
  EXPECT_EQ(u.strides()[1] % 8, 0);
  EXPECT_NE(u.strides()[1] % 512, 0);
  EXPECT_EQ(u.strides()[2], 0);
}

MPI_TEST(Field, BadOptionsAndFailingFunctionsAreErrorsOnAllRanks, {2, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 8}, .ranks = ranks});
  EXPECT_ERROR("halo of -1", hc::Field<double>(grid, "u", {.halo = -1}));
  EXPECT_ERROR("0 components", hc::Field<double>(grid, "u", {.components = 0}));
  EXPECT_ERROR("needs a name", hc::Field<double>(grid, ""));
  EXPECT_ERROR("no value there", hc::Field<double>(grid, "u").fill_from_host([](hc::Position p) {
    if (p.i == 7 && p.j == 7) throw std::out_of_range("no value there");
    return 0;
  }));
}

MPI_TEST(Field, ScattersAndGathersInSmallUnevenPieces, {1, 1, 1}, {3, 2, 1}) {
  using Complex = Kokkos::complex<double>;
  const hc::Grid grid(comm, {.cells = {17, 7, 5}, .ranks = ranks});
  const int root = grid.size() - 1;
  const hc::Field<Complex> u(grid, "u", {.location = hc::Location::node, .components = 2});
  const auto listed = [](const hc::Box& box) {
    std::vector<Complex> values;
    for (int c = 0; c < 2; ++c) {
      for_each_index(box, [&](Index i, Index j, Index k) {
        values.emplace_back(label_of(i, j, k, c), noise_at(i, j, k, c));
      });
    }
    return values;
  };
  const std::vector<Complex> none;
  for (const Index bytes : {100, 1000, 3000}) {
    hc::detail::state_of(grid).thresholds.piece_bytes = bytes;
    u.fill(0);
    hc::scatter(u, grid.rank() == root ? listed(u.domain()) : none, root);
    std::vector<Complex> mine(2 * u.block().count());
    u.copy_to(mine.data());
    EXPECT_TRUE(mine == listed(u.block()));
    const hc::Box part{{3, 5, 1}, {18, 8, 4}};
    EXPECT_TRUE(hc::gather(u, part, root) == (grid.rank() == root ? listed(part) : none));
  }
  EXPECT_ERROR("has 1728 values, but rank 0 gives 0", hc::scatter(u, none));
  EXPECT_ERROR("is not within field 'u'", hc::gather(u, {{0, 0, 0}, {19, 1, 1}}));
  EXPECT_ERROR("there is no rank 6", hc::gather(u, 6));
}

}  // namespace
