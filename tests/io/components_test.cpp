// Components with names, and one component by itself.

#include "io/stored_file.hpp"
#include "support/scratch.hpp"
#include "support/walls.hpp"

namespace {

hc::Field<double> gas_on(const hc::Grid& grid,
                         std::vector<std::string> names = {"density", "x", "énergie"}) {
  return {grid, "q", {.component_names = std::move(names)}};
}

MPI_TEST(Components, NamesGiveTheCountAndMustBeFitForFiles, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 2, 2}, .ranks = ranks});
  const hc::Field<double> q = gas_on(grid).like("copy");
  EXPECT_EQ(q.components(), 3);
  EXPECT_EQ(q.component("énergie"), 2);
  EXPECT_ERROR("no component named 'y', only 'density', 'x', 'énergie'", q.component("y"));
  EXPECT_ERROR("'a' that is given twice", gas_on(grid, {"a", "a"}));
  EXPECT_ERROR("has a slash", gas_on(grid, {"a", "dp/dx"}));
  EXPECT_ERROR("1 to 64 bytes", gas_on(grid, {"a", ""}));
  EXPECT_ERROR("1 to 64 bytes", gas_on(grid, {std::string(65, 'a')}));
  EXPECT_ERROR("control character", gas_on(grid, {"a\nb"}));
  EXPECT_ERROR("has 3 components, but 1 component_names",
               hc::Field<float>(grid, "u", {.components = 3, .component_names = {"a"}}));
}

MPI_TEST(Components, ACheckpointKeepsTheNamesAndRefusesOthers, {1, 1, 1}, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {4, 2, 2}, .ranks = ranks});
  std::vector<std::string> most;
  for (int n = 1000; n < 1512; ++n) most.push_back(std::string(60, 'a') + std::to_string(n));
  hc::write_checkpoint(scratch / "most.h5", gas_on(grid, most));
  EXPECT_EQ(hc::read_metadata(scratch / "most.h5").fields.at(0).component_names, most);

  const hc::Field<double> q = gas_on(grid);
  q.fill(Labels{});
  hc::write_checkpoint(scratch / "state.h5", q);
  EXPECT_ERROR(
      "has the components 'density', 'x', 'énergie' in",
      hc::read_checkpoint(scratch / "state.h5", gas_on(grid, {"x", "density", "énergie"})));
  const hc::Field<double> nameless(grid, "q", {.components = 3});
  hc::read_checkpoint(scratch / "state.h5", nameless);
  EXPECT_EQ(wrong_values(nameless, label_of), 0);
}

MPI_TEST(Components, OneIsFilledOrReadWhileTheOthersStay, {1, 1, 1}, {2, 1, 2}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {5, 3, 4}, .ranks = ranks});
  const hc::Field<double> q = gas_on(grid);
  q.fill(Labels{});
  const fs::path path = scratch / "state.h5";
  hc::write_checkpoint(path, q);
  const hc::Field<double> u(grid, "u", {.components = 5});
  u.fill(-1);
  u.fill(Noise{}, 1);
  u.fill_from_host(Noise{}, 4);
  hc::read_dataset(path, "fields/q.énergie", u, {.component = 0});
  hc::read_dataset(path, "fields/q[1]", u, {.component = 3});
  EXPECT_EQ(wrong_values(u,
                         [](Index i, Index j, Index k, int c) {
                           return std::array{label_of(i, j, k, 2), noise_at(i, j, k, 1), -1.0,
                                             label_of(i, j, k, 1), noise_at(i, j, k, 4)}
                               .at(c);
                         }),
            0);
  EXPECT_ERROR("that is one component, but field 'u' has 5",
               hc::read_dataset(path, "fields/density", u));
  EXPECT_ERROR("it has the shape (4, 3, 5, 3)",
               hc::read_dataset(path, "fields/q", u, {.component = 0}));
  EXPECT_ERROR("has no component 5", hc::read_dataset(path, "fields/q.x", u, {.component = 5}));
  EXPECT_ERROR("has no component 5", u.fill(0, 5));
}

MPI_TEST(Components, ASnapshotOfOneHasItsValuesAndWalls, {1, 1, 1}, {2, 2, 1}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {5, 4, 3}, .ranks = ranks});
  const hc::Field<double> q = gas_on(grid);
  const hc::Field<double> u(grid, "u", {.component_names = {"x", "y"}});
  set_random_walls(q, 3);
  q.fill(Noise{});
  const hc::detail::StoredFile file(
      hc::Snapshots(scratch / "a", {.only = {"énergie"}}).write({q, u}, {}));
  EXPECT_EQ(file.info().fields.size(), 1U);
  const std::vector<hc::Point> points = hc::points_on_line({0, 0, 0}, {1, 1, 1}, 20);
  const std::vector<double> live = hc::Probes(grid, points).sample(q);
  const std::vector<double> stored =
      sample_stored(file, file.field("q.énergie"), points, hc::Interpolation::linear);
  for (std::size_t n = 0; n < points.size(); ++n) EXPECT_EQ(stored.at(n), live[3 * n + 2]);
  EXPECT_ERROR("choose one of 'q.x', 'u.x'",
               hc::Snapshots(scratch / "b", {.only = {"x"}}).write({q, u}, {}));
}

}  // namespace
