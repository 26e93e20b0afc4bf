#include <cmath>

#include "grid/grid_state.hpp"
#include "support/ghosts.hpp"
#include "support/scratch.hpp"

namespace {

constexpr double untouched = -7;

/// A user's array where the fields live, with the component fastest unless it is `dense`.
struct UserArray {
  UserArray(const hc::Grid& grid, hc::WrapOptions options, bool dense = false)
      : held(grid.block()) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool on_faces = (static_cast<int>(options.location) >> axis & 1) != 0;
      const bool at_wall = !grid.periodic()[axis] && held.upper[axis] == grid.cells()[axis];
      if (on_faces && (options.shared_faces || at_wall)) ++held.upper[axis];
      all.lower[axis] = held.lower[axis] - options.halo[axis];
      all.upper[axis] = held.upper[axis] + options.halo[axis];
    }
    const auto [nx, ny, nz] = all.extents();
    const Index c = components = options.components;
    strides = dense ? std::array<Index, 4>{1, nx, nx * ny, nx * ny * nz}
                    : std::array<Index, 4>{c, c * (nx + 1), c * (nx + 1) * ny, 1};
    host.assign(c * (nx + 1) * ny * nz, untouched);
    buffer.reserve("user's array", bytes());
    options.layout = {dense ? std::array<Index, 4>{} : strides, hc::Memory::device};
    field.emplace(
        hc::Field<double>::wrap(grid, "u", reinterpret_cast<double*>(buffer.data()), options));
  }

  [[nodiscard]] Index bytes() const { return std::ssize(host) * 8; }
  double& at(Index i, Index j, Index k, int c) {
    return host[(i - all.lower[0]) * strides[0] + (j - all.lower[1]) * strides[1] +
                (k - all.lower[2]) * strides[2] + c * strides[3]];
  }
  /// Without telling halocart.
  template <class Value>
  void set(const Value& value) {
    std::ranges::fill(host, untouched);
    for (int c = 0; c < components; ++c)
      for_each_index(held, [&](Index i, Index j, Index k) { at(i, j, k, c) = value(i, j, k, c); });
    hc::detail::copy_to_device(buffer.data(), host.data(), bytes());
  }
  template <class Value>
  int wrong(const hc::Box& box, const Value& expected) {
    hc::detail::copy_to_host(host.data(), buffer.data(), bytes());
    int count = 0;
    for (int c = 0; c < components; ++c) {
      for_each_index(box, [&](Index i, Index j, Index k) {
        count += same_bits<double>(at(i, j, k, c), expected(i, j, k, c)) ? 0 : 1;
      });
    }
    return count;
  }

  hc::Box held, all;
  int components;
  std::array<Index, 4> strides{};
  std::vector<double> host;
  hc::detail::Buffer buffer;
  std::optional<hc::Field<double>> field;
};

hc::Grid mixed_grid(MPI_Comm comm, Ranks ranks) {
  return {
      comm,
      {.cells = {10, 9, 6}, .upper = {10, 9, 6}, .periodic = {true, false, true}, .ranks = ranks}};
}

double label(Index i, Index j, Index k, int c) {
  return label_of((i + 10) % 10, j, (k + 6) % 6, c);
}

const std::vector<hc::Point> points{
    {5, 5, 3}, {0, 0, 0}, {9.9, 8.7, 5.8}, {4, 3.2, 3}, {5.3, 9, 0.1}};

MPI_TEST(Wrap, AnExchangeFillsGhostsAndLeavesWallsAndSharedFacesAlone, {1, 1, 1}, {3, 1, 1},
         {2, 2, 2}) {
  const hc::Grid grid = mixed_grid(comm, ranks);
  for (const hc::Location location : all_locations) {
    for (const bool shared : {false, true}) {
      UserArray array(
          grid, {.halo = {2, 1, 1}, .location = location, .components = 2, .shared_faces = shared});
      const hc::Field<double>& u = *array.field;
      const auto own = [&](Index i, Index j, Index k, int c) {
        return u.block().contains({i, j, k}) ? label(i, j, k, c) : 0.5;
      };
      array.set(own);
      hc::exchange_halos(u);
      EXPECT_EQ(array.wrong(array.all,
                            [&](Index i, Index j, Index k, int c) {
                              if (array.held.contains({i, j, k})) return own(i, j, k, c);
                              return j < 0 || j >= u.domain().upper[1] ? untouched
                                                                       : label(i, j, k, c);
                            }),
                0)
          << static_cast<int>(location) << shared;
    }
  }
}

MPI_TEST(Wrap, ProbesAndSourcesAgreeWithAFieldOfItsOwn, {1, 1, 1}, {2, 2, 2}) {
  const hc::Grid grid = mixed_grid(comm, ranks);
  const hc::ProbeOptions cubic{hc::Interpolation::cubic};
  const hc::Probes probes(grid, points, cubic);
  for (const hc::Location location :
       {hc::Location::cell, hc::Location::y_edge, hc::Location::node}) {
    for (const bool shared : {false, true}) {
      const int halo = shared && location == hc::Location::node ? 1 : 2;
      UserArray array(
          grid, {.halo = halo, .location = location, .components = 2, .shared_faces = shared});
      const hc::Field<double>& u = *array.field;
      const hc::Field<double> plain(grid, "plain",
                                    {.halo = 2, .location = location, .components = 2});
      array.set([](Index, Index, Index, int) { return 1.0; });
      EXPECT_NEAR(probes.sample(u)[0], 1, 1e-14);
      array.set(label);
      plain.fill(Labels{});
      EXPECT_TRUE(all_same_bits(probes.sample(u), probes.sample(plain)));
      const std::vector<double> amounts{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
      probes.inject(u, amounts);
      probes.inject(plain, amounts);
      EXPECT_TRUE(all_same_bits(all_values(u), all_values(plain)));
      EXPECT_TRUE(all_same_bits(probes.sample(u), probes.sample(plain)));
      EXPECT_TRUE(all_same_bits(hc::query(u, points, cubic), probes.sample(plain)));
    }
  }
}

MPI_TEST(Wrap, SharedNodesNeedNoGhostsAndAProbeIsTheMeanOfTheirCopies, {2, 2, 2}) {
  const hc::Grid grid = mixed_grid(comm, ranks);
  UserArray array(grid, {.halo = 0, .location = hc::Location::node, .shared_faces = true});
  const hc::Field<double>& u = *array.field;
  array.set([&](Index, Index, Index, int) { return grid.rank(); });
  const std::vector<hc::Point> shared{{5, 5, 3}, {0, 0, 0}, {2, 5, 1.5}, {9.5, 8, 4}};
  const std::vector<double> means{3.5, 2.5, 1, 7};
  EXPECT_EQ(hc::Probes(grid, shared).sample(u), means);
  EXPECT_EQ(hc::query(u, shared), means);

  const Scratch scratch(comm);
  hc::write_checkpoint(scratch / "nodes.h5", u);
  hc::read_checkpoint(scratch / "nodes.h5", u);
  const auto upper_neighbours = [](Index i, Index j, Index k, int) {
    return (i % 10 >= 5 ? 4 : 0) + (j >= 5 ? 2 : 0) + (k % 6 >= 3 ? 1 : 0);
  };
  EXPECT_EQ(array.wrong(array.held, upper_neighbours), 0);
}

void smooth(const hc::Field<double>& from, const hc::Field<double>& to) {
  hc::apply(
      "smooth", hc::read(from, hc::box(1)), hc::write(to),
      KOKKOS_LAMBDA(hc::In<double> f, hc::Out<double> out) {
        out() = f(1, 1, 1) - 3 * f(-1, -1, 0);
      });
}

MPI_TEST(Wrap, StencilsReadAndWriteAnArrayInPlace, {1, 1, 1}, {2, 3, 1}) {
  const hc::Grid grid = mixed_grid(comm, ranks);
  UserArray array(grid, {}, true);
  UserArray result(grid, {}, true);
  const hc::Field<double> plain(grid, "plain");
  const hc::Field<double> expected(grid, "expected");
  array.field->set_boundary(hc::dirichlet(2.0));
  plain.set_boundary(hc::dirichlet(2.0));
  array.set(label);
  plain.fill(Labels{});
  smooth(*array.field, *result.field);
  smooth(plain, expected);
  EXPECT_TRUE(all_same_bits(all_values(*result.field), all_values(expected)));

  const auto varying = hc::dirichlet([](hc::Position p) { return p.x + 100 * p.z; });
  array.field->set_boundary(varying);
  plain.set_boundary(varying);
  const hc::Field<double> alike = array.field->like("alike");
  alike.fill(Labels{});
  smooth(alike, *result.field);
  smooth(plain, expected);
  EXPECT_TRUE(all_same_bits(all_values(*result.field), all_values(expected)));

  array.field->rebind(reinterpret_cast<double*>(result.buffer.data()));
  EXPECT_EQ(hc::sum(*array.field), hc::sum(expected));

  UserArray nodes(grid, {.location = hc::Location::node, .shared_faces = true}, true);
  nodes.field->fill(Labels{});
  EXPECT_EQ(nodes.wrong(nodes.held, label), 0);
}

MPI_TEST(Wrap, RefusesWhatAnArrayCannotDo, {1, 2, 1}) {
  const hc::Grid grid = mixed_grid(comm, ranks);
  const UserArray strided(grid, {.components = 2});
  const UserArray dense(grid, {}, true);
  const hc::Field<double>& u = *dense.field;
  EXPECT_ERROR("needs a stride of 1 along x", hc::sum(*strided.field));
  EXPECT_ERROR("needs a stride of 1 along x", strided.field->fill(1.0));
  EXPECT_ERROR("cannot be swapped", hc::swap_values(u, u.like("other")));
  const auto scope = u.modify();
  EXPECT_ERROR("does not wrap", u.like("other").rebind(scope.data()));
  EXPECT_ERROR("beyond its array",
               smooth(u, hc::Field<double>(grid, "v", {.location = hc::Location::y_face})));
  EXPECT_ERROR("leave no room for 12 x 7 x 8 values",
               hc::Field<double>::wrap(grid, "v", scope.data(),
                                       {.layout = {{1, 10, 70, 0}, hc::Memory::device}}));
  EXPECT_ERROR("null pointer",
               hc::Field<double>::wrap(grid, "v", grid.rank() == 0 ? scope.data() : nullptr,
                                       {.layout = {.memory = hc::Memory::device}}));
  EXPECT_ERROR("beyond a shared face",
               UserArray(grid, {.halo = 4, .location = hc::Location::node, .shared_faces = true}));
  if (hc::detail::fields_on_device()) {
    EXPECT_ERROR("in host memory", hc::Field<double>::wrap(grid, "v", scope.data()));
  }
}

}  // namespace
