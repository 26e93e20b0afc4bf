#include "grid/grid_state.hpp"
#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

/// The value of the hint "cb_nodes" at each call of MPI_File_open.
std::vector<std::string> hints_seen;

struct State {
  State(MPI_Comm comm, Ranks ranks)
      : grid(comm, {.cells = {13, 7, 5}, .periodic = {false, true, false}, .ranks = ranks}),
        u(grid, "u"),
        z(grid, "z é", {.halo = 0, .location = hc::Location::node, .components = 3}),
        mask(grid, "mask", {.location = hc::Location::x_face}) {
    u.set_boundary(hc::neumann([](hc::Position p) { return p.y; }), hc::Wall::x_upper);
    u.set_boundary(hc::dirichlet(2.0), hc::Wall::z_upper);
  }

  void fill() const {
    u.fill(Noise{});
    z.fill(Labels{});
    mask.fill(-3);
  }

  hc::Grid grid;
  hc::Field<double> u;
  hc::Field<Kokkos::complex<float>> z;
  hc::Field<std::int8_t> mask;
};

MPI_TEST(Checkpoint, IsTheSameFileFromAnySplitAndLoadsOnAnother, {2, 1, 1}, {1, 3, 1}, {3, 2, 2}) {
  const Scratch scratch(comm);
  const hc::Metadata metadata{.step = 5'000'000'000,
                              .time = 0.1,
                              .user = {{"count", 3},
                                       {"mean", 0.25},
                                       {"note", "a \"b\"\n"},
                                       {"empty", ""},
                                       {"none", std::vector<double>()},
                                       {"bins", std::vector<std::int64_t>{1, -2}},
                                       {"long", std::vector<double>(20'000, 0.5)}}};
  scratch.on_root([&] {
    const State whole(MPI_COMM_SELF, {});
    whole.fill();
    hc::write_checkpoint(scratch / "whole.h5", {whole.u, whole.z, whole.mask}, metadata);
  });
  const State split(comm, ranks);
  // Ranks have different numbers of pieces, and some pieces are parts of a row.
  hc::detail::state_of(split.grid).thresholds.piece_bytes = 110;
  const hc::Metadata loaded =
      hc::read_checkpoint(scratch / "whole.h5", {split.mask, split.z, split.u});
  EXPECT_EQ(loaded.step, metadata.step);
  EXPECT_EQ(loaded.time, metadata.time);
  EXPECT_EQ(loaded.user, metadata.user);
  EXPECT_EQ(wrong_values(split.u, noise_at), 0);
  EXPECT_EQ(wrong_values(split.z, label_of), 0);
  hc::write_checkpoint(scratch / "split.h5", {split.z, split.mask, split.u}, loaded);
  EXPECT_TRUE(bytes_of(scratch / "split.h5") == bytes_of(scratch / "whole.h5"));

  const hc::FileInfo info = hc::read_metadata(scratch / "split.h5");
  EXPECT_EQ(info.kind, "checkpoint");
  EXPECT_EQ(info.cells, split.grid.cells());
  EXPECT_EQ(info.faces[1], split.grid.faces(hc::Axis::y));
  EXPECT_THAT(info.fields.at(2),
              testing::FieldsAre("z é", hc::ValueType::complex64, hc::Location::node, 3, testing::_,
                                 hc::Index3{14, 7, 6}, hc::Index3{}, hc::Index3{1, 1, 1},
                                 testing::IsEmpty()));
}

MPI_TEST(Checkpoint, AFileThatDoesNotFitIsRefusedWithTheDifference, {1, 1, 1}, {2, 2, 1}) {
  const Scratch scratch(comm);
  const State state(comm, ranks);
  const fs::path path = scratch / "state.h5";
  hc::write_checkpoint(path, state.u);
  const auto load_on = [&](const hc::GridOptions& options) {
    hc::read_checkpoint(path, hc::Field<double>(hc::Grid(comm, options), "u"));
  };
  EXPECT_ERROR("it has 13 x 7 x 5 cells, and this one 13 x 7 x 6", load_on({.cells = {13, 7, 6}}));
  EXPECT_ERROR("its y axis is periodic", load_on({.cells = {13, 7, 5}}));
  EXPECT_ERROR(
      "its face 1 along z is at 0.2, and this one's at 0.4",
      load_on({.cells = {13, 7, 5}, .upper = {1, 1, 2}, .periodic = {false, true, false}}));
  EXPECT_ERROR("has no field 'mask', only 'u'", hc::read_checkpoint(path, state.mask));
  EXPECT_ERROR("but 1 x float32 at location cell here",
               hc::read_checkpoint(path, hc::Field<float>(state.grid, "u")));
  EXPECT_ERROR("No such file", hc::read_checkpoint(scratch / "other.h5", state.u));
  EXPECT_ERROR("two fields are named 'u'",
               hc::write_checkpoint(path, {state.u, state.u.like("u")}));
  EXPECT_ERROR("use no slash", hc::write_checkpoint(path, state.u.like("a/b")));
  EXPECT_ERROR("cannot make the directory", hc::write_checkpoint(path / "below.h5", state.u));
}

MPI_TEST(Checkpoint, DamageIsFoundBeforeAnyFieldChanges, {1, 1, 1}, {2, 2, 1}) {
  const Scratch scratch(comm);
  const State state(comm, ranks);
  const fs::path path = scratch / "state.h5";
  state.fill();
  hc::write_checkpoint(path, {state.mask, state.u}, {.time = 0.123});
  state.mask.fill(1);
  const std::string sound = bytes_of(path);
  const auto load = [&](const std::string& bytes) {
    scratch.on_root([&] { std::ofstream(path, std::ios::binary) << bytes; });
    hc::read_checkpoint(path, {state.mask, state.u});
  };
  const auto flipped = [&](double number) {
    std::string bytes = sound;
    bytes.at(bytes.find(std::string(reinterpret_cast<const char*>(&number), sizeof(number)))) ^= 1;
    return bytes;
  };
  EXPECT_ERROR("values of field 'u' do not match their checksum",
               load(flipped(noise_at(12, 6, 4))));
  EXPECT_ERROR("metadata do not match their checksum",
               load(flipped(state.grid.faces(hc::Axis::x)[3])));
  EXPECT_ERROR("is damaged", load(flipped(0.123)));
  EXPECT_ERROR("is damaged", load(sound.substr(0, sound.size() - 1)));
  EXPECT_ERROR("is damaged", load(""));
  EXPECT_EQ(hc::min(state.mask), 1);
}

MPI_TEST(Checkpoint, NoFlippedBitGivesAWrongState, {1, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Field<double> u(hc::Grid(comm, {.cells = {3, 2, 2}}), "u");
  u.fill(Noise{});
  u.set_boundary(hc::dirichlet(1.0), hc::Wall::x_lower);
  const hc::Metadata metadata{.step = 3, .time = 0.5, .user = {{"note", "text"}}};
  const fs::path path = scratch / "state.h5";
  hc::write_checkpoint(path, u, metadata);
  const std::string sound = bytes_of(path);
  std::size_t noticed = 0;
  for (std::size_t n = 0; n < sound.size(); ++n) {
    std::string bytes = sound;
    bytes[n] = static_cast<char>(bytes[n] ^ (1 << (n % 8)));
    std::ofstream(path, std::ios::binary) << bytes;
    try {
      // Only padding may change unnoticed.
      const hc::Metadata loaded = hc::read_checkpoint(path, u);
      EXPECT_THAT(loaded, testing::FieldsAre(3, 0.5, metadata.user)) << n;
      EXPECT_EQ(wrong_values(u, noise_at), 0) << n;
    } catch (const hc::DamagedFile&) {
      ++noticed;
    }
  }
  EXPECT_GT(noticed, 1000U);
}

MPI_TEST(Checkpoint, HintsReachEveryOpeningOfTheFile, {2, 1, 1}) {
  const Scratch scratch(comm);
  const State state(comm, ranks);
  hints_seen.clear();
  hc::write_checkpoint(scratch / "state.h5", state.u, {}, {.hints = {{"cb_nodes", "1"}}});
  hc::read_checkpoint(scratch / "state.h5", state.u, {.hints = {{"cb_nodes", "1"}}});
  // To create it, to write, to read back and to read.
  EXPECT_EQ(hints_seen, std::vector<std::string>(state.grid.rank() == 0 ? 4 : 3, "1"));
  EXPECT_ERROR(
      "the MPI-IO hint 'cb_nodes' needs",
      hc::write_checkpoint(scratch / "state.h5", state.u, {}, {.hints = {{"cb_nodes", ""}}}));
}

MPI_TEST(Checkpoint, AFailedWriteLeavesTheOlderFile, {2, 1, 1}) {
  const Scratch scratch(comm);
  const State state(comm, ranks);
  hc::write_checkpoint(scratch / "state.h5", state.u, {.step = 1});
  EXPECT_ERROR("cannot write",
               hc::write_checkpoint(scratch / "state.h5", state.u, {.step = 2, .user = {{"", 1}}}));
  MPI_Barrier(comm);
  EXPECT_EQ(hc::read_metadata(scratch / "state.h5").step, 1);
  EXPECT_FALSE(fs::exists(scratch / "state.h5.partial"));
}

MPI_TEST(Checkpoint, AnyDatasetLoadsWithItsTypeConverted, {2, 2, 1}) {
  const Scratch scratch(comm);
  const State state(comm, ranks);
  state.fill();
  hc::write_checkpoint(scratch / "state.h5", {state.u, state.mask});
  const hc::Field<float> single(state.grid, "single");
  hc::read_dataset(scratch / "state.h5", "fields/u", single);
  EXPECT_EQ(wrong_values(single, noise_at), 0);
  EXPECT_ERROR("its values are at location x_face, and those of field 'single' at cell",
               hc::read_dataset(scratch / "state.h5", "fields/mask", single));
  EXPECT_ERROR("has the shape (5, 7, 14), but field 'single' needs (5, 7, 13)",
               hc::read_dataset(scratch / "state.h5", "fields/mask", single, {false}));
  EXPECT_ERROR("cannot read dataset 'speed'",
               hc::read_dataset(scratch / "state.h5", "speed", single));
}

TEST(Checkpoint, UserDataNameAMissingKey) {
  const hc::UserData user{{"mean", 1.0}};
  EXPECT_THAT([&] { return user.at("maen"); },
              testing::ThrowsMessage<std::out_of_range>(testing::HasSubstr("'maen'")));
}

}  // namespace

// NOLINTNEXTLINE(readability-*): MPI's profiling interface
extern "C" int MPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info info,
                             MPI_File* file) {
  std::array<char, 8> value{};
  int found = 0;
  if (info != MPI_INFO_NULL) MPI_Info_get(info, "cb_nodes", value.size() - 1, value.data(), &found);
  hints_seen.emplace_back(value.data());
  return PMPI_File_open(comm, name, mode, info, file);
}
