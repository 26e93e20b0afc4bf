#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "base/emulation.hpp"
#include "support/mpi_test.hpp"

namespace {

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// Ranks that a test does not need sleep, and leave the cores to the others.
void sleepy_barrier() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    // Waking costs time too, so the longer the test has taken, the longer they sleep.
    const auto waited = std::chrono::steady_clock::now() - start;
    std::this_thread::sleep_for(std::chrono::milliseconds(1) + waited / 100);
  }
}

/// For ranks other than 0, which prints all.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::printf("%s:%d: failure on rank %d\n%s\n", result.file_name(), result.line_number(),
                world_rank(), result.message());
    std::fflush(stdout);
  }
};

}  // namespace

void on_splits(std::initializer_list<Ranks> splits, void (*test)(MPI_Comm, Ranks)) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* const chosen = std::getenv("HALOCART_TEST_RANKS");
  ASSERT_EQ(std::to_string(size), chosen != nullptr ? chosen : "12")
      << "is the launcher that of another MPI?";
  const auto fits = [&](const Ranks& ranks) { return ranks[0] * ranks[1] * ranks[2] <= size; };
  if (chosen != nullptr && std::ranges::none_of(splits, fits))
    GTEST_SKIP() << "the job has too few ranks";
  for (const Ranks& ranks : splits) {
    SCOPED_TRACE(testing::PrintToString(ranks));
    const int needed = ranks[0] * ranks[1] * ranks[2];
    if (!fits(ranks) && chosen != nullptr) continue;
    ASSERT_LE(needed, size);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() < needed ? 0 : MPI_UNDEFINED, 0, &comm);
    if (comm != MPI_COMM_NULL) {
      test(comm, ranks);
      MPI_Comm_free(&comm);
    }
    sleepy_barrier();
  }
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();  // which needs no MPI
  const hc::Runtime runtime(argc, argv);
  if (const char* const omitted = std::getenv("HALOCART_TEST_OMIT_WAIT"))
    hc::detail::emulation::omit(static_cast<hc::detail::Wait>(std::stoi(omitted)));
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (world_rank() != 0) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  const int status = RUN_ALL_TESTS();
  return tests.test_to_run_count() == 0 ? 1 : status;
}
