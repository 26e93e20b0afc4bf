#include <cmath>

#include "support/clouds.hpp"
#include "support/scratch.hpp"

namespace {

void set_masses(const hc::Particles& set, double mass) {
  const int property = set.property("mass");
  set.apply("weigh", KOKKOS_LAMBDA(hc::Particle p) { p[property] = mass; });
}

MPI_TEST(ParticleFiles, PropertiesAreFoundByNameAndAFileReplacesWhatASetHad, {1, 1, 1}, {2, 1, 2}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Particles saved(grid, "dust", {"mass", "age"});
  const hc::Particles none(grid, "none");
  add_in_turn(saved, {{0, 0, 0}, {1, 1, 1}}, INT64_MAX - 2);
  set_masses(saved, 2);
  hc::write_checkpoint(scratch / "state.h5", {saved, none});
  hc::BackgroundWriter().write_checkpoint(scratch / "later.h5", {none, saved});
  scratch.on_root(
      [&] { EXPECT_TRUE(bytes_of(scratch / "state.h5") == bytes_of(scratch / "later.h5")); });

  const hc::Grid finer(comm, {.cells = {8, 8, 8}});
  const hc::Particles loaded(finer, "dust", {"age", "mass"});
  const hc::Particles emptied(finer, "none");
  add_in_turn(emptied, {{0.5, 0.5, 0.5}});
  EXPECT_ERROR("another grid", hc::read_checkpoint(scratch / "state.h5", loaded));
  hc::read_checkpoint(scratch / "state.h5", {loaded, emptied}, {.resample = true});
  const hc::ParticleList list = all_particles(loaded);
  EXPECT_THAT(list.ids, testing::ElementsAre(INT64_MAX - 2, INT64_MAX - 1));
  EXPECT_THAT(list.values, testing::ElementsAre(0, 2, 0, 2));
  EXPECT_EQ(emptied.count(), 0);
  add_in_turn(none, {{0.5, 0.5, 0.5}});
  EXPECT_ERROR("most_per_rank",
               hc::read_checkpoint(
                   scratch / "state.h5",
                   {none, hc::Particles(grid, "dust", {"mass", "age"}, {.most_per_rank = 0})}));
  EXPECT_EQ(none.count(), 1);
  EXPECT_ERROR("no particles 'ash'",
               hc::read_checkpoint(scratch / "state.h5", hc::Particles(grid, "ash")));
  EXPECT_ERROR("'age', 'id', 'mass'",
               hc::read_checkpoint(scratch / "state.h5", hc::Particles(grid, "dust")));
}

MPI_TEST(ParticleFiles, ADamagedPropertyIsFoundBeforeAnythingChanges, {2, 1, 1}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "state.h5";
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Particles set(grid, "dust", {"mass"});
  add_in_turn(set, {{0.1, 0.2, 0.3}});
  const double mass = 1.0 / 7;
  set_masses(set, mass);
  hc::write_checkpoint(path, {u, set});
  scratch.on_root([&] {
    std::string bytes = bytes_of(path);
    bytes.at(bytes.find(reinterpret_cast<const char*>(&mass), 0, 8)) ^= 1;
    std::ofstream(path, std::ios::binary) << bytes;
  });
  u.fill(5);
  set_masses(set, 5);
  EXPECT_THROW(hc::read_checkpoint(path, {u, set}), hc::DamagedFile);
  EXPECT_EQ(hc::min(u), 5);
  EXPECT_THAT(all_particles(set).values, testing::ElementsAre(5));
}

MPI_TEST(ParticleFiles, ParticlesThatHaveBlownUpReplaceNoCheckpoint, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Particles set(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "dust", {"mass"});
  add_in_turn(set, {{0.9, 0.2, 0.3}});
  hc::write_checkpoint(scratch / "state.h5", set, {.step = 1});
  set_masses(set, NAN);
  EXPECT_ERROR("'/particles/dust/mass' has 1 numbers that are NaN",
               hc::write_checkpoint(scratch / "state.h5", set));
  hc::BackgroundWriter writer;
  writer.write_checkpoint(scratch / "state.h5", set);
  EXPECT_ERROR("that checkpoint was kept", writer.wait());
  EXPECT_EQ(hc::read_checkpoint(scratch / "state.h5", set).step, 1);
  EXPECT_THAT(all_particles(set).values, testing::ElementsAre(0));
}

}  // namespace
