// The files in io/files were written in the format version that they name, from the state below.
// Never write them again: every later version must read them as they are.

#include "io/stored_file.hpp"
#include "support/clouds.hpp"
#include "support/scratch.hpp"

namespace {

const fs::path files = fs::canonical("/proc/self/exe").parent_path() / "files";

const hc::Metadata metadata{.step = 5'000'000'000,
                            .time = 0.1,
                            .user = {{"count", -3},
                                     {"mean", 0.25},
                                     {"note", "naïve"},
                                     {"bins", std::vector<std::int64_t>{1, -2}},
                                     {"means", std::vector{0.5, 1.5}}}};

hc::Grid stored_grid(MPI_Comm comm) {
  return {comm,
          {.cells = {5, 4, 3},
           .lower = {1, 2, 0},
           .upper = {6, 4, 1},
           .periodic = {false, true, false},
           .z = {-3, -2, 0, 4}}};
}

template <class T>
T stored_value(Index i, Index j, Index k, int c) {
  const Index whole = 1 + i + 6 * j + 30 * k + c;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::is_signed_v<T> ? -whole : whole);
  } else if constexpr (hc::detail::is_complex<T>) {
    return T(Kokkos::complex<double>(static_cast<double>(whole), static_cast<double>(-whole) / 4));
  } else {
    return static_cast<T>(static_cast<double>(whole) / 3);
  }
}

template <class T>
void expect_stored(const hc::Grid& grid, const char* name, hc::Location location,
                   int components = 1) {
  const hc::Field<T> field(grid, name, {.location = location, .components = components});
  EXPECT_THAT(hc::read_checkpoint(files / "checkpoint_v1.h5", field),
              testing::FieldsAre(metadata.step, metadata.time, metadata.user));
  EXPECT_EQ(wrong_values(field, stored_value<T>), 0) << name;
}

MPI_TEST(Format, ACheckpointOfVersion1OpensWhole, {1, 1, 1}, {2, 2, 1}) {
  const hc::Grid grid = stored_grid(comm);
  expect_stored<std::int8_t>(grid, "int8", hc::Location::x_face);
  expect_stored<std::uint8_t>(grid, "uint8", hc::Location::y_face);
  expect_stored<std::int32_t>(grid, "int32", hc::Location::z_face);
  expect_stored<std::uint32_t>(grid, "uint32", hc::Location::x_edge);
  expect_stored<std::int64_t>(grid, "int64", hc::Location::y_edge);
  expect_stored<std::uint64_t>(grid, "uint64", hc::Location::z_edge);
  expect_stored<float>(grid, "float32", hc::Location::node, 3);
  expect_stored<double>(grid, "float64", hc::Location::cell);
  expect_stored<Kokkos::complex<float>>(grid, "complex64", hc::Location::cell, 2);
  expect_stored<Kokkos::complex<double>>(grid, "complex128", hc::Location::cell);
  const hc::FileInfo info = hc::read_metadata(files / "checkpoint_v1.h5");
  EXPECT_EQ(info.fields.size(), 10U);
  EXPECT_EQ(info.faces[2], grid.faces(hc::Axis::z));
}

MPI_TEST(Format, ACheckpointOfVersion2OpensWithItsParticles, {1, 1, 1}, {2, 2, 1}) {
  const hc::Grid grid = stored_grid(comm);
  const hc::Field<double> field(grid, "float64");
  const hc::Particles drops(grid, "drops", {"mass", "größe"});
  const hc::Particles none(grid, "none");
  EXPECT_EQ(hc::read_checkpoint(files / "checkpoint_v2.h5", {field, drops, none}).user,
            metadata.user);
  EXPECT_EQ(wrong_values(field, stored_value<double>), 0);
  const hc::ParticleList list = all_particles(drops);
  EXPECT_THAT(list.ids, testing::ElementsAre(0, 7, (std::int64_t{1} << 62U) + 1));
  EXPECT_THAT(list.positions, testing::ElementsAre(hc::Point{6, 2, -3}, hc::Point{1.1, 3.9, 0},
                                                   hc::Point{3.5, 3, 4}));
  EXPECT_THAT(list.values, testing::ElementsAre(1, 2, 0.1, -0.2, 1e300, 5e-324));
  EXPECT_EQ(drops.next_id(), (std::int64_t{1} << 62U) + 3);
  EXPECT_EQ(drops.lost(), 1);
  EXPECT_EQ(none.count(), 0);
}

MPI_TEST(Format, ASnapshotOfVersion1OpensWhole, {1, 1, 1}) {
  const hc::detail::StoredFile file(files / "snapshot_v1.h5");
  const hc::FieldInfo& field = file.field("float64");
  file.verify(comm, field);
  EXPECT_EQ(file.info().user, metadata.user);
  EXPECT_EQ(file.coordinates(field, 0), (std::vector{1.5, 3.5, 5.5}));
  std::vector<double> expected;
  for (const Index j : {0, 3}) {
    for (const Index i : {0, 2, 4}) expected.push_back(stored_value<double>(i, j, 2, 0));
  }
  EXPECT_EQ(file.read(field, {{}, field.count}), expected);
}

MPI_TEST(Format, TheWallsOfAStoredFileAnswerProbes, {1, 1, 1}) {
  // Its field is 0. The lower x wall has the value y + z, and the upper z wall the gradient 3.
  const hc::detail::StoredFile file(files / "walls_v1.h5");
  file.verify(comm, file.field("u"));
  const std::vector<hc::Point> points{{1, 2.75, -1}, {3.5, 2.75, 4}};
  EXPECT_THAT(sample_stored(file, file.field("u"), points, hc::Interpolation::linear),
              testing::ElementsAre(1.75, 6));
}

}  // namespace
