#include <thread>

#include <sys/resource.h>

#include "grid/grid_state.hpp"
#include "support/scratch.hpp"
#include "support/walls.hpp"

namespace {

MPI_TEST(Background, FilesHaveTheBytesOfOrdinaryOnes, {1, 1, 1}, {1, 1, 3}, {3, 2, 2}) {
  const Scratch scratch(comm);
  hc::BackgroundWriter writer;
  for (unsigned seed = 0; seed < 4; ++seed) {
    const hc::Grid grid(comm, {.cells = {seed == 0 ? 150 : 13, 11, 7},
                               .periodic = {false, seed == 1, false},
                               .ranks = ranks});
    // It also sets the size of a page, so that slabs end within rows and within values.
    if (seed > 0) hc::detail::state_of(grid).thresholds.piece_bytes = 100 + 77 * seed;
    const hc::Field<double> u(grid, "u", {.location = all_locations[seed]});
    const hc::Field<Kokkos::complex<float>> z(
        grid, "a z", {.location = all_locations[7 - seed], .components = 3});
    const hc::Field<std::int8_t> mask(grid, "mask");
    set_random_walls(u, seed);
    set_random_walls(z, seed + 10);
    const auto fill = [&] {
      u.fill(Noise{});
      z.fill(Labels{});
      mask.fill(-3);
    };
    const hc::Metadata metadata{.step = seed, .time = 0.5, .user = {{"note", "a"}}};
    hc::SnapshotOptions options{.stride = {1 + seed, 1, 2}, .single_precision = seed % 2 == 0};
    if (seed == 3) options.slice.y = 0.99;
    hc::Snapshots usual(scratch / "usual", options);
    hc::Snapshots later(scratch / "later", options);
    fill();
    hc::write_checkpoint(scratch / "usual.h5", {u, z, mask}, metadata);
    const fs::path snapshot = usual.write({u, z, mask}, metadata).filename();

    EXPECT_TRUE(writer.write_checkpoint(scratch / "later.h5", {u, z, mask}, metadata));
    u.fill(0);
    z.fill(0);
    writer.wait();
    fill();
    EXPECT_TRUE(writer.write_snapshot(later, {u, z, mask}, metadata));
    mask.fill(1);
    while (!writer.poll()) std::this_thread::yield();
    scratch.on_root([&] {
      EXPECT_TRUE(bytes_of(scratch / "later.h5") == bytes_of(scratch / "usual.h5")) << seed;
      for (const fs::path& name : {snapshot, fs::path("snapshots.xdmf")})
        EXPECT_TRUE(bytes_of(scratch / "later" / name) == bytes_of(scratch / "usual" / name))
            << seed;
    });
  }
}

MPI_TEST(Background, AFileGetsItsNameInALaterCallAndBeforeAnyOtherOfItsGrid, {2, 1, 1}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "state.h5";
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "u");
  const auto step_in_file = [&] {
    std::int64_t step = 0;
    scratch.on_root([&] { step = hc::read_metadata(path).step; });
    hc::detail::broadcast(comm, step);
    return step;
  };
  hc::write_checkpoint(path, u, {.step = 1});
  {
    hc::BackgroundWriter writer;
    writer.write_checkpoint(path, u, {.step = 2});
    EXPECT_EQ(step_in_file(), 1);
    EXPECT_EQ(hc::read_checkpoint(path, u).step, 2);
    writer.write_checkpoint(path, u, {.step = 3});
    hc::write_checkpoint(path, u, {.step = 4});
    writer.write_checkpoint(path, u, {.step = 5});
    writer.cancel();
    writer.wait();
    EXPECT_EQ(step_in_file(), 4);
    EXPECT_FALSE(fs::exists(scratch / "state.h5.partial"));
    MPI_Barrier(comm);
    writer.write_checkpoint(path, u, {.step = 6});
  }
  EXPECT_EQ(step_in_file(), 6);
  EXPECT_ERROR("outside", [&] {
    hc::BackgroundWriter writer;
    writer.write_checkpoint(path, u, {.step = 7});
    return hc::query(u, {{2, 2, 2}});
  }());
  EXPECT_EQ(step_in_file(), 7);
}

MPI_TEST(Background, FilesLandWhereTheProgramWasWhenItWroteThem, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "u");
  scratch.on_root([&] { fs::create_directory(scratch / ""); });
  const fs::path home = fs::current_path();
  hc::BackgroundWriter writer;
  hc::Snapshots series("out");
  for (const bool is_snapshot : {false, true}) {
    fs::current_path(scratch / ".");
    is_snapshot ? writer.write_snapshot(series, u, {}) : writer.write_checkpoint("state.h5", u);
    fs::current_path(home);
    writer.wait();
  }
  EXPECT_TRUE(fs::exists(scratch / "state.h5"));
  EXPECT_TRUE(fs::exists(scratch / "out/snapshots.xdmf"));
}

MPI_TEST(Background, WithoutRoomOnOneRankAllWriteAsUsual, {1, 1, 2}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {8, 8, 8}, .ranks = ranks}), "u");
  hc::BackgroundWriter writer(u.grid().rank() == 0 ? 1 << 20 : 2000);
  EXPECT_FALSE(writer.write_checkpoint(scratch / "state.h5", u, {.step = 4}));
  EXPECT_EQ(hc::read_metadata(scratch / "state.h5").step, 4);
}

MPI_TEST(Background, AFailureIsAnErrorOnAllRanksAndKeepsTheOlderFile, {1, 1, 3}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "state.h5";
  const hc::Field<double> u(hc::Grid(comm, {.cells = {32, 32, 48}, .ranks = ranks}), "u");
  hc::write_checkpoint(path, u);
  const std::string older = bytes_of(path);
  hc::BackgroundWriter writer;
  u.fill(std::nan(""));
  writer.write_checkpoint(path, u);
  EXPECT_ERROR("so that checkpoint was kept", writer.wait());

  u.fill(1);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit low{u.grid().rank() == 2 ? 100'000 : usual.rlim_cur, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &low);
  writer.write_checkpoint(path, u);
  EXPECT_ERROR("state.h5': File too large", writer.wait());
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(writer.poll());
  scratch.on_root([&] {
    EXPECT_TRUE(bytes_of(path) == older);
    EXPECT_FALSE(fs::exists(scratch / "state.h5.partial"));
  });
}

}  // namespace
