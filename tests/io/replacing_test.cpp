// What a write refuses, so that nothing is lost.

#include <cmath>

#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

MPI_TEST(Replacing, MetadataThatDifferBetweenRanksAreRefused, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}}), "u");
  const int rank = u.grid().rank();
  const char* const words = "differ between the ranks";
  EXPECT_ERROR(words, hc::write_checkpoint(scratch / "a.h5", u, {.user = {{"seed", rank}}}));
  EXPECT_ERROR(words, hc::write_checkpoint(scratch / "a.h5", u, {.step = rank}));
  EXPECT_ERROR(words, hc::Snapshots(scratch / "movie").write(u, {.time = 0.5 * rank}));
  EXPECT_FALSE(fs::exists(scratch / "a.h5"));
}

MPI_TEST(Replacing, AStateThatHasBlownUpDoesNotReplaceACheckpoint, {1, 1, 1}, {2, 1, 1}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "state.h5";
  const hc::Field<float> u(hc::Grid(comm, {.cells = {4, 4, 4}}), "u");
  const auto save = [&](Index spoilt, const hc::FileOptions& options = {}) {
    u.fill_from_host([&](hc::Position p) { return p.i < spoilt ? std::nan("") : 1.0; });
    hc::write_checkpoint(path, u, {.step = spoilt}, options);
  };
  save(1);  // a mask, which may be saved again
  save(1);
  EXPECT_ERROR("field 'u' has 48 numbers that are NaN or infinite, where", save(3));
  EXPECT_EQ(hc::read_checkpoint(path, u).step, 1);
  EXPECT_FALSE(fs::exists(scratch / "state.h5.partial"));
  save(3, {.allow_non_finite = true});
  EXPECT_EQ(hc::read_checkpoint(path, u).step, 3);
}

MPI_TEST(Replacing, ASnapshotIsNotReplacedByTheNextOfItsRun, {1, 1, 1}, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}}), "u");
  const char* const words = "give each snapshot a step of its own";
  hc::Snapshots movie(scratch / "movie");
  const fs::path first = movie.write(u, {.time = 0.1});
  movie.write(u, {.time = 0.1});  // nothing is lost
  EXPECT_ERROR(words, movie.write(u, {.time = 0.2}));
  EXPECT_ERROR(words, hc::Snapshots(scratch / "movie").write(u, {.time = 0.2}));
  EXPECT_ERROR(words, movie.write(u.like("v"), {.time = 0.1}));
  u.fill(1);
  EXPECT_ERROR(words, movie.write(u, {.time = 0.1}));
  EXPECT_EQ(hc::read_metadata(first).time, 0.1);

  hc::Snapshots(scratch / "movie").write(u, {});  // a new run
  EXPECT_EQ(hc::read_metadata(first).time, 0);
}

}  // namespace
