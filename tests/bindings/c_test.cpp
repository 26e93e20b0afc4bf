#include <complex>
#include <fstream>

#include <halocart/halocart.h>

#include "base/execution.hpp"
#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

#define EXPECT_OK(...) EXPECT_EQ(__VA_ARGS__, HALOCART_OK) << halocart_message()
#define EXPECT_REFUSED(words, ...)        \
  EXPECT_EQ(__VA_ARGS__, HALOCART_ERROR); \
  EXPECT_THAT(halocart_message(), testing::HasSubstr(words))

/// Four stretched cells along x, in blocks of one and three, on the ranks in reverse order.
struct Reversed {
  explicit Reversed(MPI_Comm comm) {
    MPI_Comm_rank(comm, &rank);
    const std::array faces{0.0, 1.0, 3.0, 4.0, 8.0};
    halocart_grid_options options{};
    std::ranges::copy(hc::Index3{4, 1, 1}, options.cells);
    options.faces[0] = faces.data();
    const hc::Index3 first{rank == 0 ? 1 : 0, 0, 0};
    count = {rank == 0 ? 3 : 1, 1, 1};
    EXPECT_OK(halocart_grid_adopt(comm, &options, first.data(), count.data(), &grid));
  }
  Reversed(const Reversed&) = delete;
  Reversed& operator=(const Reversed&) = delete;
  ~Reversed() { halocart_grid_free(grid); }

  int rank = 0;
  hc::Index3 count{};
  halocart_grid* grid = nullptr;
};

MPI_TEST(C, OwnersAreRanksOfTheCallersCommunicator, {2, 1, 1}) {
  const Reversed setup(comm);
  const std::array points{0.5, 0.5, 0.5, 1.0, 0.5, 0.5};
  halocart_probes* probes = nullptr;
  EXPECT_OK(halocart_probes_create(setup.grid, 2, points.data(), nullptr, &probes));
  int count = 0;
  std::array<int, 8> owners{};
  EXPECT_OK(halocart_probes_owners(probes, 0, &count, owners.data()));
  EXPECT_EQ(std::pair(count, owners[0]), std::pair(1, 1));

  const Index* owned = nullptr;
  Index size = 0;
  EXPECT_OK(halocart_probes_owned_indices(probes, &size, &owned));
  EXPECT_EQ(size, 1 + setup.rank);
  for (const auto& [combine, expected] :
       {std::pair(&halocart_probes_average, 2.5), std::pair(&halocart_probes_sum, 5.0),
        std::pair(&halocart_probes_min, 1.0), std::pair(&halocart_probes_max, 4.0)}) {
    std::vector<double> numbers(size, 1 + 3 * setup.rank);
    EXPECT_OK(combine(probes, 1, size, numbers.data()));
    EXPECT_EQ(numbers.back(), expected);
  }
  EXPECT_REFUSED("there is no probe 2", halocart_probes_owners(probes, 2, &count, owners.data()));
  halocart_probes_free(probes);
}

MPI_TEST(C, AComplexFieldTakesSourcesAndAnswersProbes, {2, 1, 1}) {
  const Reversed setup(comm);
  halocart_field_options options{};
  options.type = HALOCART_FLOAT_COMPLEX;
  options.halo[0] = 1;
  halocart_field* field = nullptr;
  EXPECT_OK(halocart_field_create(setup.grid, "psi", &options, &field));
  std::vector<std::complex<float>> block(setup.count[0], {1, 2});
  EXPECT_REFUSED("but the array has 1", halocart_field_copy_from(field, 1, block.data()));
  EXPECT_OK(halocart_field_copy_from(field, setup.count[0], block.data()));

  const std::array point{1.25, 0.5, 0.5};  // half way between the first two centres
  halocart_probes* probes = nullptr;
  EXPECT_OK(halocart_probes_create(setup.grid, 0, nullptr, nullptr, &probes));
  EXPECT_OK(halocart_probes_move_to(probes, 1, point.data()));
  std::array values{4.0, -8.0};
  EXPECT_OK(halocart_probes_inject(probes, field, 2, values.data()));
  EXPECT_OK(halocart_field_copy_to(field, setup.count[0], block.data()));
  EXPECT_EQ(block[0], std::complex<float>(3, -2));
  EXPECT_REFUSED("room for only 1", halocart_probes_sample(probes, 1, &field, 1, values.data()));
  EXPECT_OK(halocart_probes_sample(probes, 1, &field, 2, values.data()));
  EXPECT_THAT(values, testing::ElementsAre(3, -2));
  values = {};
  EXPECT_OK(halocart_query(1, &field, setup.rank, point.data(), nullptr, 2, values.data()));
  EXPECT_EQ(values[0], 3 * setup.rank);
  halocart_field_free(field);
  halocart_probes_free(probes);
}

MPI_TEST(C, ACheckpointKeepsUserDataAndTellsDamageApart, {2, 1, 1}) {
  const Reversed setup(comm);
  const Scratch scratch(comm);
  const std::string path = scratch / "state.h5";
  halocart_field* field = nullptr;
  halocart_user_data* data = nullptr;
  EXPECT_OK(halocart_field_create(setup.grid, "u", nullptr, &field));
  EXPECT_OK(halocart_user_data_create(&data));
  std::array means{1.5, 2.5};
  EXPECT_OK(halocart_user_data_set_reals(data, "means", 2, means.data()));
  EXPECT_OK(halocart_user_data_set_text(data, "title", "a run"));
  EXPECT_OK(halocart_write_checkpoint(path.c_str(), 1, &field, 7, 0.25, data));
  EXPECT_EQ(hc::read_metadata(path).user["means"], hc::UserValue(std::vector{1.5, 2.5}));

  EXPECT_OK(halocart_user_data_set_text(data, "title", "another"));
  Index step = 0;
  double time = 0;
  const char* title = nullptr;
  EXPECT_OK(halocart_read_checkpoint(path.c_str(), 1, &field, &step, &time, data));
  EXPECT_OK(halocart_user_data_get_text(data, "title", &title));
  EXPECT_EQ(std::tuple(step, time, std::string(title)), std::tuple(7, 0.25, "a run"));
  EXPECT_REFUSED("has 2 numbers, not 1",
                 halocart_user_data_get_reals(data, "means", 1, means.data()));
  EXPECT_REFUSED("holds no integers", halocart_user_data_get_integers(data, "means", 1, &step));

  if (setup.rank == 0) std::filesystem::resize_file(path, 2000);
  MPI_Barrier(comm);
  EXPECT_EQ(halocart_read_checkpoint(path.c_str(), 1, &field, nullptr, nullptr, nullptr),
            HALOCART_DAMAGED_FILE);
  halocart_user_data_free(data);
  halocart_field_free(field);
}

MPI_TEST(C, TotalsOfAnArrayAreThoseOfAFieldOfItsOwn, {2, 1, 1}) {
  const Reversed setup(comm);
  halocart_field_options options{};
  options.type = HALOCART_UINT64;
  options.components = 2;
  std::vector<std::uint64_t> values(2 * setup.count[0], 3 + setup.rank);
  if (setup.rank == 1) values.back() = std::uint64_t{1} << 63U;
  std::array<halocart_field*, 3> fields{};
  EXPECT_OK(halocart_field_create(setup.grid, "own", &options, fields.data()));
  EXPECT_OK(halocart_field_copy_from(fields[0], std::ssize(values), values.data()));
  EXPECT_OK(halocart_field_wrap(setup.grid, "host", values.data(), &options, &fields[1]));
  options.on_device = hc::detail::fields_on_gpu() ? 0 : 1;
  EXPECT_OK(halocart_field_wrap(setup.grid, "device", values.data(), &options, &fields[2]));
  for (halocart_field* field : fields) {
    halocart_total total{};
    EXPECT_OK(halocart_field_reduce(field, HALOCART_SUM, HALOCART_ALL_COMPONENTS, &total));
    EXPECT_EQ(static_cast<std::uint64_t>(total.integer), (std::uint64_t{1} << 63U) + 22);
    EXPECT_OK(halocart_field_reduce(field, HALOCART_MAX, HALOCART_ALL_COMPONENTS, &total));
    EXPECT_EQ(total.real, 0x1p63);
    EXPECT_OK(halocart_field_reduce(field, HALOCART_MIN, 1, &total));
    EXPECT_EQ(total.integer, 3);
    EXPECT_REFUSED("no component 2", halocart_field_reduce(field, HALOCART_MIN, 2, &total));
    halocart_field_free(field);
  }
}

MPI_TEST(C, MetadataMakeTheGridAndFieldsOfAFileFromTheBackground, {2, 1, 1}) {
  const Scratch scratch(comm);
  const std::string path = scratch / "state.h5";
  std::array<float, 10> all{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  halocart_field* field = nullptr;
  {
    const Reversed setup(comm);
    halocart_field_options options{};
    options.type = HALOCART_FLOAT;
    options.location = HALOCART_X_FACE;
    options.components = 2;
    EXPECT_OK(halocart_field_create(setup.grid, "flux", &options, &field));
    EXPECT_OK(halocart_field_scatter(field, 0, 10, setup.rank == 0 ? all.data() : nullptr));
    EXPECT_OK(halocart_start_checkpoint(path.c_str(), 1, &field, 7, 0.25, nullptr));
    halocart_field_free(field);
  }
  halocart_metadata* file = nullptr;
  halocart_grid* grid = nullptr;
  ASSERT_EQ(halocart_read_metadata(path.c_str(), &file, nullptr), HALOCART_OK);
  EXPECT_EQ(std::tuple(file->step, file->field_count, file->grid.faces[0][3]), std::tuple(7, 1, 4));
  EXPECT_OK(halocart_grid_create(comm, &file->grid, &grid));
  EXPECT_OK(halocart_field_create(grid, file->field_names[0], file->field_options, &field));
  halocart_metadata_free(file);
  EXPECT_OK(halocart_read_checkpoint(path.c_str(), 1, &field, nullptr, nullptr, nullptr));
  std::array<float, 10> gathered{};
  EXPECT_REFUSED("the root's array has 9", halocart_field_gather(field, 1, 9, gathered.data()));
  for (const int root : {0, 1}) EXPECT_OK(halocart_field_gather(field, root, 10, gathered.data()));
  EXPECT_EQ(gathered, all);
  halocart_field_free(field);
  halocart_grid_free(grid);
}

MPI_TEST(C, MistakesGiveAStatusOnEveryRank, {2, 1, 1}) {
  const Reversed setup(comm);
  halocart_grid_options options{};
  halocart_grid* grid = setup.grid;
  EXPECT_REFUSED("has 0 cells", halocart_grid_create(comm, &options, &grid));
  EXPECT_EQ(grid, nullptr);
  std::ranges::copy(hc::Index3{8, 1, 1}, options.cells);
  const hc::Index3 first{Index{5} * setup.rank, 0, 0};
  const hc::Index3 count{3, 1, 1};
  EXPECT_REFUSED("beside those of rank 0 and rank 1",
                 halocart_grid_adopt(comm, &options, first.data(), count.data(), &grid));

  halocart_field* field = nullptr;
  halocart_field_options kind{};
  kind.type = 99 * setup.rank;
  EXPECT_REFUSED("no field type 99", halocart_field_create(setup.grid, "u", &kind, &field));
  EXPECT_REFUSED("the grid is null", halocart_field_create(grid, "u", nullptr, &field));
  EXPECT_REFUSED("the field is null", halocart_exchange_halos(1, &field));
}

}  // namespace
