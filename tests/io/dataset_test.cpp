// Datasets in fields of other types. test_datasets.py has the files that Python's libraries write.

#include <limits>

#include "io/hdf5.hpp"
#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

namespace h5 = hc::detail::h5;

/// A row of four cells, and a file with the one dataset "row".
class Row {
 public:
  Row(MPI_Comm comm, Ranks ranks)
      : grid(comm, {.cells = {4, 1, 1}, .ranks = ranks}), scratch_(comm) {}

  template <class Stored>
  void store(hid_t type, const std::array<Stored, 4>& values) const {
    scratch_.on_root([&] {
      fs::create_directories(path().parent_path());
      const h5::Handle file(H5Fcreate(path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
      const h5::Handle dataset(
          H5Dcreate2(file, "row", type, h5::space_of({4}), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      h5::check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    });
  }

  template <class T>
  void expect(const std::array<T, 4>& values) const {
    const hc::Field<T> field(grid, "field");
    hc::read_dataset(path(), "row", field);
    EXPECT_EQ(wrong_values(field, [&](Index i, Index, Index, int) { return values.at(i); }), 0);
  }

  [[nodiscard]] fs::path path() const { return scratch_ / "row.h5"; }

  hc::Grid grid;

 private:
  Scratch scratch_;
};

MPI_TEST(Dataset, GivesAnIntegerFieldExactValuesOrAnError, {1, 1, 1}, {2, 1, 1}) {
  const Row row(comm, ranks);
  row.store(H5T_NATIVE_DOUBLE, std::array{-128.0, 0.0, 3.0, 127.0});
  row.expect<std::int8_t>({-128, 0, 3, 127});
  EXPECT_ERROR("the value -128, which a field of uint8", row.expect<std::uint8_t>({}));
  row.store(H5T_NATIVE_INT, std::array{0, 0, 0, 300});
  EXPECT_ERROR("the value 300, which a field of int8", row.expect<std::int8_t>({}));
  row.store(H5T_NATIVE_DOUBLE, std::array{0.0, 0.0, 0.0, 2.9999});
  EXPECT_ERROR("the value 2.9999", row.expect<std::int32_t>({}));
  row.store(H5T_NATIVE_DOUBLE, std::array{0.0, 0.0, 0.0, std::nan("")});
  EXPECT_ERROR("a missing value or NaN", row.expect<std::int32_t>({}));
  row.store(H5T_NATIVE_DOUBLE, std::array{0.0, 0.0, 0.0, 1e300});
  EXPECT_ERROR("which a field of float32", row.expect<float>({}));

  using Wide = std::numeric_limits<std::int64_t>;
  const std::array<std::int64_t, 4> wide{Wide::min(), -1, Wide::max() - 1, Wide::max()};
  row.store(H5T_NATIVE_INT64, wide);
  row.expect(wide);
  EXPECT_ERROR("which a field of uint64", row.expect<std::uint64_t>({}));
}

MPI_TEST(Dataset, FindsTheTwoPartsOfComplexNumbersByTheirNames, {2, 1, 1}) {
  using Complex = Kokkos::complex<double>;
  const Row row(comm, ranks);
  const auto store = [&](const char* first, const char* second) {
    const h5::Handle type(H5Tcreate(H5T_COMPOUND, 2 * sizeof(float)));
    H5Tinsert(type, first, 0, H5T_NATIVE_FLOAT);
    H5Tinsert(type, second, sizeof(float), H5T_NATIVE_FLOAT);
    row.store<std::array<float, 2>>(type, {{{1, 2}, {3, 4}, {5, 6}, {7, 8}}});
  };
  store("real", "imag");
  row.expect<Complex>({{{1, 2}, {3, 4}, {5, 6}, {7, 8}}});
  EXPECT_ERROR("it holds complex numbers", row.expect<double>({}));
  store("Im", "Re");
  row.expect<Complex>({{{2, 1}, {4, 3}, {6, 5}, {8, 7}}});
  store("amplitude", "phase");
  EXPECT_ERROR("it holds records", row.expect<Complex>({}));
  row.store(H5T_NATIVE_INT, std::array{1, 2, 3, 4});
  row.expect<Complex>({{{1, 0}, {2, 0}, {3, 0}, {4, 0}}});
}

MPI_TEST(Dataset, IsReadFromAFileThatTheProgramHasOpen, {1, 1, 1}) {
  const Row row(comm, ranks);
  row.store(H5T_NATIVE_INT, std::array{1, 2, 3, 4});
  const std::array<unsigned, 2> ways{H5F_ACC_RDONLY, H5F_ACC_RDWR};
  for (const unsigned access : ways) {
    const h5::Handle own(H5Fopen(row.path().c_str(), access, H5P_DEFAULT));
    row.expect<double>({1, 2, 3, 4});
  }
}

}  // namespace
