// What only the paths of a GPU build do.

#include <numeric>

#include "base/strided.hpp"
#include "base/tuning.hpp"
#include "grid/grid_state.hpp"
#include "support/device_watch.hpp"
#include "support/mpi_test.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace {

using hc::detail::device_counts;
using hc::detail::DeviceCounts;

/// What `work` asks of the device: launches, fences, copies and allocations.
template <class Work>
std::array<std::int64_t, 4> counts_during(const Work& work) {
  const DeviceCounts before = device_counts();
  work();
  const DeviceCounts& after = device_counts();
  return {after.launches - before.launches, after.fences - before.fences,
          after.copies - before.copies, after.allocations - before.allocations};
}

MPI_TEST(Device, PackingAndTheWholeRimRunBesideTheInterior, {1, 2, 2}) {
  if (!hc::detail::fields_on_device()) GTEST_SKIP() << "the fields are in host memory";
  const hc::Grid grid(comm,
                      {.cells = {9, 12, 12}, .periodic = {true, false, false}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 2});
  const hc::Field<std::int8_t> mask(grid, "mask", {.components = 3});
  const hc::Field<double> out = u.like("out");
  const auto step = [&] {
    u.mark_modified();
    mask.mark_modified();
    hc::apply(
        "stencil", hc::read(u, hc::star(2)), hc::read(mask, hc::star(1)), hc::update(out),
        KOKKOS_LAMBDA(hc::In<double> in, hc::In<std::int8_t> m, hc::Out<double> to) {
          to() = in(0, 0, 2) * m[2](1, 0, 0);
        });
  };
  // The first two calls are guarded.
  step();
  step();
  EXPECT_THAT(
      events_during(step),
      testing::ElementsAre("halocart periodic ghosts", "halocart walls", "side: halocart pack",
                           "stencil", "MPI_Isend", "MPI_Isend", "MPI_Wait", "MPI_Wait", "MPI_Wait",
                           "MPI_Wait", "side: halocart unpack", "side: stencil"));
  EXPECT_THAT(counts_during(step), testing::ElementsAre(6, 1, 0, 0));
}

MPI_TEST(Device, AWindowsSamplesComeInOneCopyAndItsSourcesNeedNoFence, {1, 1, 1}) {
  if (!hc::detail::fields_on_device()) GTEST_SKIP() << "the fields are in host memory";
  const hc::Grid grid(comm, {.cells = {1, 1, 1}});
  const hc::Field<double> u(grid, "u");
  const hc::Probes middle(grid, {{0.5, 0.5, 0.5}});
  std::vector<double> seen;
  hc::Program step(grid);
  step.inject(middle, u, [](std::int64_t, std::span<double> amounts) { amounts[0] = 1; });
  step.sample(middle, u,
              [&](std::int64_t, std::span<const double> values) { seen.push_back(values[0]); });
  step.run(10);
  EXPECT_THAT(counts_during([&] { step.run(10); }), testing::ElementsAre(20, 1, 11, 0));
  std::vector<double> expected(20);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(seen, expected);
}

MPI_TEST(Device, TheBlocksThatTheTunerTriesGiveTheSameBits, {1, 1, 1}, {2, 1, 1}) {
  if (!hc::detail::fields_on_device()) GTEST_SKIP() << "the fields are in host memory";
  const hc::Grid grid(comm,
                      {.cells = {140, 5, 19}, .periodic = {true, true, true}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.cache_bytes = 0;
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> next = u.like("next");
  u.fill(Labels{});
  const auto fences = counts_during([&] {
    hc::advance(
        "move", 20, u, next, hc::star(1),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> to) { to() = in(1, 0, 0); });
  })[1];
  EXPECT_EQ(wrong_values(
                u, [](Index i, Index j, Index k, int) { return label_of((i + 20) % 140, j, k); }),
            0);
  // Each turn of a trial is timed between two fences.
  EXPECT_TRUE(hc::detail::tuning().gpu_block || fences > 2 * 18) << fences;
}

struct CountThreads {
  Index* counts;
  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    if (n % (Index{1} << 29U) == 0) Kokkos::atomic_add(counts + (n >> 29U), Index{1});
  }
};

MPI_TEST(Device, ALaunchOfMoreThreadsThan32BitsCountRunsEachOnce, {1, 1, 1}) {
  static_cast<void>(comm);
  if (!hc::detail::fields_on_gpu()) GTEST_SKIP() << "only a real device is fast enough";
  hc::detail::SharedBuffer counts;
  constexpr Index marks = 10;
  counts.reserve("counts", marks * 8);
  hc::detail::clear_on_device(counts.device(), marks * 8);
  hc::detail::launch_threads("count", ((marks - 1) << 29U) + 1,
                             CountThreads{counts.device<Index>()});
  counts.to_host(marks * 8);
  EXPECT_EQ(std::count(counts.host<Index>(), counts.host<Index>() + marks, 1), marks);
}

#ifdef __SANITIZE_ADDRESS__
MPI_TEST(Device, TheHostCannotTouchAnEmulatedField, {1, 1, 1}) {
  if (!hc::detail::fields_are_emulated() || hc::detail::tuning().gpu_aware_mpi.value_or(false))
    GTEST_SKIP() << "nothing is protected";
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}}), "u");
  EXPECT_TRUE(__asan_address_is_poisoned(u.data()));
}
#endif

}  // namespace
