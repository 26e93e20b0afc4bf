// Each reason to wait for a device has a test here that fails without it, as
// tests/programs/test_machine.py shows. Ordinary arrays stand for the user's device memory, so that
// a test can look at them without a copy, which would wait itself.

#include "base/tuning.hpp"
#include "bindings/handles.hpp"
#include "grid/grid_state.hpp"
#include "support/mpi_test.hpp"

#define ONLY_EMULATED \
  if (!hc::detail::fields_are_emulated()) GTEST_SKIP() << "no device is emulated"

namespace {

constexpr hc::ArrayLayout on_device{.memory = hc::Memory::device};

hc::Grid ring_of(MPI_Comm comm, Index cells) {
  return {comm, {.cells = {1, 1, cells}, .periodic = {true, true, true}}};
}

MPI_TEST(Waits, PiecesPassThroughOneBuffer, {1, 1, 1}) {
  ONLY_EMULATED;
  const hc::Grid grid = ring_of(comm, 4);
  hc::detail::state_of(grid).thresholds.piece_bytes = 8;
  const hc::Field<double> u(grid, "u");
  const std::vector<double> given{1, 2, 3, 4};
  u.copy_from(given.data());
  EXPECT_EQ(all_values(u), given);
}

MPI_TEST(Waits, TheUsersArrayIsFreeAfterACopy, {1, 1, 1}) {
  ONLY_EMULATED;
  const hc::Field<double> u(ring_of(comm, 2), "u");
  std::vector<double> array{1, 2};
  u.copy_from(array.data(), on_device);
  array = {0, 0};
  u.copy_to(array.data(), on_device);
  EXPECT_THAT(array, testing::ElementsAre(1, 2));
}

MPI_TEST(Waits, GhostsAreThereAfterAnExchange, {1, 1, 1}) {
  ONLY_EMULATED;
  std::vector<double> array{0, 1, 2, 0};
  const auto u = hc::Field<double>::wrap(ring_of(comm, 2), "u", array.data(),
                                         {.halo = {0, 0, 1}, .layout = on_device});
  hc::exchange_halos(u);
  EXPECT_THAT(array, testing::ElementsAre(2, 1, 2, 1));
}

MPI_TEST(Waits, TheClockAndTheCInterfaceFollowTheKernels, {1, 1, 1}) {
  ONLY_EMULATED;
  double value = 0;
  const auto u =
      hc::Field<double>::wrap(ring_of(comm, 1), "u", &value, {.halo = 0, .layout = on_device});
  u.fill(1);
  EXPECT_EQ(value, 0) << "the device is not late";
  hc::detail::device_clock();
  EXPECT_EQ(value, 1);
  u.fill(2);
  EXPECT_EQ(hc::detail::guarded([] {}), HALOCART_OK);
  EXPECT_EQ(value, 2);
}

MPI_TEST(Waits, AFieldMayEndBeforeItsKernels, {1, 1, 1}) {
  ONLY_EMULATED;
  const hc::Field<double> kept(ring_of(comm, 2), "kept");
  kept.like("passing").fill(1);
  kept.fill(2);
  EXPECT_THAT(all_values(kept), testing::ElementsAre(2, 2));
}

MPI_TEST(Waits, AWallMayChangeAtEveryStep, {1, 1, 1}) {
  ONLY_EMULATED;
  // Its tables fill the ring in about 30 steps, and no other wait comes in the last 60.
  const hc::Grid grid(comm, {.cells = {64, 64, 1}});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> total = u.like("total");
  constexpr int steps = 62;
  for (int n = 1; n <= steps; ++n) {
    u.set_boundary(hc::dirichlet([n](hc::Position) { return n; }), hc::Wall::z_lower);
    hc::apply(
        "add", hc::read(u, hc::star(1)), hc::update(total),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> sum) { sum() += in(0, 0, -1); });
  }
  EXPECT_EQ(wrong_values(total, [](Index, Index, Index, int) { return steps * (steps + 1); }), 0);
}

MPI_TEST(Waits, ValuesTravelThroughBothStreams, {1, 1, 2}) {
  ONLY_EMULATED;
  const hc::Field<double> u(ring_of(comm, 12), "u");
  const hc::Field<double> next = u.like("next");
  u.fill(Labels{});
  hc::advance(
      "move", 17, u, next, hc::star(1),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> to) { to() = in(0, 0, 1); });
  EXPECT_EQ(
      wrong_values(u, [](Index i, Index j, Index k, int) { return label_of(i, j, (k + 17) % 12); }),
      0);
}

}  // namespace
