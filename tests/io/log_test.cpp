#include "io/log.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "io/hdf5.hpp"
#include "support/scratch.hpp"

namespace {

using namespace halocart::detail;

/// So wide that 8 rows fill the buffer.
class WideLog : public testing::Test {
 protected:
  static constexpr int probes = 60'000;

  ~WideLog() override {
    fs::remove(path);
    fs::remove(journal_of(path));
  }

  [[nodiscard]] std::unique_ptr<Log> started_at(int step) const {
    std::unique_ptr<Log> log =
        hdf5_probe_log(path, {{"u", "v"}, {probes, "p"}, std::vector<halocart::Point>(probes)});

    log->start_at(step);
    return log;
  }

  static void add_rows(Log& log, int from, int to) {
    std::vector<double> values(2 * probes);
    for (int step = from; step < to; ++step) {
      std::iota(values.begin(), values.end(), 1e6 * step);
      log.append(step, 0.5 * step, values);
    }
    log.flush();
  }

  /// The rows in the HDF5 file, which must be right.
  [[nodiscard]] std::size_t rows() const {
    const h5::Handle dataset = h5::open_field(h5::open_file(path, H5F_ACC_RDONLY), "v");
    std::vector<double> values(h5::dimensions_of(dataset).at(0) * probes);
    h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    int wrong = 0;
    for (std::size_t n = 0; n < values.size(); ++n) {
      const std::size_t expected = n / probes * 1'000'000 + n % probes * 2 + 1;
      wrong += values[n] == static_cast<double>(expected) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
    return values.size() / probes;
  }

  fs::path path = fs::temp_directory_path() / ("halocart-" + std::to_string(getpid()) + ".h5");
};

TEST_F(WideLog, RowsThatWaitInTheJournalSurviveAKill) {
  std::unique_ptr<Log> log = started_at(0);
  add_rows(*log, 0, 20);
  add_rows(*log, 20, 24);
  EXPECT_EQ(rows(), 20U);
  const std::string journal = bytes_of(journal_of(path));
  fs::resize_file(journal_of(path), journal.size() - 5);
  log = started_at(22);
  EXPECT_EQ(rows(), 22U);

  // As after a kill just before the journal was removed.
  std::ofstream(journal_of(path), std::ios::binary) << journal;
  log = started_at(22);
  add_rows(*log, 22, 25);
  log->finish();
  EXPECT_EQ(rows(), 25U);
  EXPECT_FALSE(fs::exists(journal_of(path)));
}

}  // namespace
