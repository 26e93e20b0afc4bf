// What a write refuses, so that nothing is lost.

#include <cmath>

#include "io/shared_directory.hpp"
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

  const hc::Field<float> swapped = u.like("next");
  swapped.fill_from_host([](hc::Position) { return std::nan(""); });
  EXPECT_ERROR("field 'next' has 64 numbers", hc::write_checkpoint(path, swapped));
  hc::write_checkpoint(path, {u, swapped});  // nothing is lost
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

MPI_TEST(Replacing, EachDraftHasANewNameAndClearsAwayThoseOfAKilledJob, {1, 1, 2}) {
  const Scratch scratch(comm);
  const fs::path partial = scratch / "state.h5.partial";
  std::vector<fs::path> names;
  for (int n = 0; n < 2; ++n) {
    hc::on_root(comm, [&] {
      fs::create_directories(partial);
      hc::detail::write_file(partial / "draft-0123", "left over");
      hc::detail::write_file(partial / "notes", "the user's");
    });
    const hc::detail::SharedDraft draft(comm, scratch / "state.h5", [](const fs::path& path) {
      hc::detail::write_file(path, "new");
    });
    names.push_back(draft.path());
    EXPECT_FALSE(fs::exists(partial / "draft-0123"));
    EXPECT_TRUE(fs::exists(partial / "notes"));
    MPI_Barrier(comm);
  }
  EXPECT_NE(names[0], names[1]);
}

}  // namespace
