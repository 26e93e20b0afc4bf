#include <random>

#include "grid/grid_state.hpp"
#include "io/stored_file.hpp"
#include "support/scratch.hpp"
#include "support/walls.hpp"

namespace {

using hc::detail::StoredFile;

hc::Grid stretched_grid(MPI_Comm comm, Ranks ranks) {
  return {comm,
          {.cells = {9, 6, 4},
           .lower = {-1, 2, 0},
           .upper = {2, 3, 1},
           .periodic = {true, false, false},
           .ranks = ranks,
           .z = {0, 0.1, 0.3, 0.6, 1}}};
}

/// Half of the coordinates lie on faces, walls and the seam among them.
std::vector<hc::Point> awkward_points(const hc::Grid& grid) {
  std::mt19937 random(1);
  std::vector<hc::Point> points(200);
  for (hc::Point& point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& faces = grid.faces(axis);
      point[axis] = random() % 2 == 0
                        ? faces[random() % faces.size()]
                        : std::uniform_real_distribution(faces.front(), faces.back())(random);
    }
  }
  return points;
}

MPI_TEST(Stored, AFileAnswersProbesWithTheBitsOfTheLiveField, {1, 1, 1}, {3, 2, 2}) {
  const Scratch scratch(comm);
  const hc::Grid grid = stretched_grid(comm, ranks);
  const std::vector<hc::Point> points = awkward_points(grid);
  hc::detail::state_of(grid).thresholds.piece_bytes = 400;
  for (const hc::Location location : all_locations) {
    const hc::Field<double> u(grid, "u", {.halo = 2, .location = location});
    const hc::Field<Kokkos::complex<float>> z(grid, "z",
                                              {.halo = 2, .location = location, .components = 2});
    set_random_walls(u, static_cast<unsigned>(location));
    set_random_walls(z, 10 + static_cast<unsigned>(location));
    u.fill(Noise{});
    z.fill(KOKKOS_LAMBDA(hc::Position p, int c) {
      return Kokkos::complex<double>(Noise{}(p, c), Noise{}(p, c + 2));
    });
    hc::write_checkpoint(scratch / "state.h5", {u, z});
    const StoredFile file(scratch / "state.h5");
    file.verify(comm, file.field("z"));
    for (const auto method :
         {hc::Interpolation::nearest, hc::Interpolation::linear, hc::Interpolation::cubic}) {
      const hc::Probes probes(grid, points, {.interpolation = method});
      EXPECT_TRUE(
          all_same_bits(sample_stored(file, file.field("u"), points, method), probes.sample(u)));
      EXPECT_TRUE(all_same_bits(sample_stored(file, file.field("z"), points, method),
                                probes.sample(hc::FieldList(z))));
    }
  }
}

MPI_TEST(Stored, ASnapshotKeepsTheWallsBesideItsValues, {1, 1, 1}, {3, 2, 2}) {
  const Scratch scratch(comm);
  const hc::Grid grid = stretched_grid(comm, ranks);
  const hc::Field<Kokkos::complex<double>> z(grid, "z");
  z.set_boundary(hc::dirichlet([](hc::Position p) { return Kokkos::complex<double>(p.x, p.z); }));
  hc::Snapshots series(scratch / "movie", {.slice = {.z = 0.45}, .stride = {2, 1, 1}});
  const StoredFile file(series.write(z, {}));
  EXPECT_EQ(file.walls(file.field("z.re")).size(), 2U);
  const hc::Point on_wall{0.5, 3, 0.45};
  const auto probe = [&](const char* name) {
    return sample_stored(file, file.field(name), {&on_wall, 1}, hc::Interpolation::nearest).at(0);
  };
  EXPECT_NEAR(probe("z.re"), 0.5, 1e-15);
  EXPECT_NEAR(probe("z.im"), 0.45, 1e-15);
}

/// By this process, so far.
Index bytes_read() {
  std::string key;
  Index bytes = 0;
  std::ifstream("/proc/self/io") >> key >> bytes;
  return bytes;
}

MPI_TEST(Stored, AProbeReadsOnlyTheValuesAroundIt, {1, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {100, 100, 100}}), "u");
  u.fill(2);
  hc::write_checkpoint(scratch / "state.h5", u);
  const Index before = bytes_read();
  const StoredFile file(scratch / "state.h5");
  const std::vector<hc::Point> points{{0, 0, 0}, {1, 1, 1}};
  EXPECT_THAT(sample_stored(file, file.field("u"), points, hc::Interpolation::linear),
              testing::Each(testing::DoubleNear(2, 1e-12)));
  EXPECT_THAT(bytes_read() - before, testing::AllOf(testing::Gt(0), testing::Lt(80'000)));
}

MPI_TEST(Stored, ASnapshotHasTheChosenValuesFromAnySplit, {1, 1, 1}, {3, 2, 2}) {
  const Scratch scratch(comm);
  const hc::Grid grid = stretched_grid(comm, ranks);
  hc::detail::state_of(grid).thresholds.piece_bytes = 40;
  const hc::Field<double> u(grid, "u", {.location = hc::Location::y_face, .components = 2});
  u.fill(Labels{});
  hc::Snapshots series(scratch / "movie",
                       {.slice = {.z = 0.35}, .stride = {4, 3, 7}, .single_precision = true});
  const StoredFile file(series.write(u, {.step = 5}));
  const hc::FieldInfo& stored = file.field("u");
  EXPECT_EQ(stored.type, hc::ValueType::float32);
  std::vector<double> expected;
  for (const Index j : {0, 3, 6}) {
    for (const Index i : {0, 4, 8})
      expected.insert(expected.end(), {label_of(i, j, 2, 0), label_of(i, j, 2, 1)});
  }
  EXPECT_EQ(file.read(stored, {{}, stored.count}), expected);
  EXPECT_EQ(file.coordinates(stored, 1), (std::vector{2.0, 2.5, 3.0}));

  const auto probe = [&](const hc::Point& point) {
    return sample_stored(file, stored, {&point, 1}, hc::Interpolation::nearest).at(0);
  };
  EXPECT_EQ(probe({0.5, 3, 0.4}), label_of(4, 6, 2));
  EXPECT_ERROR("needs the values at z = 0.8, which the snapshot", probe({0.5, 3, 0.9}));
  EXPECT_ERROR(
      "is a snapshot with only 3 x 3 x 1 of the 9 x 7 x 4 values",
      hc::read_checkpoint(
          file.path(), hc::Field<float>(grid, "u", {.location = u.location(), .components = 2})));
  EXPECT_ERROR("use no colon", series.write(u.like("a:b"), {}));
}

}  // namespace
