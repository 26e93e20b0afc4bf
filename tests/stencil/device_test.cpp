// What only the paths of a GPU build do.

#include "base/tuning.hpp"
#include "support/device_watch.hpp"
#include "support/mpi_test.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace {

MPI_TEST(Device, OneLaunchPacksAllAndTheInteriorRunsWhileMessagesTravel, {1, 1, 2}) {
  if (!hc::detail::fields_on_device()) GTEST_SKIP() << "the fields are in host memory";
  const hc::Grid grid(comm,
                      {.cells = {9, 8, 12}, .periodic = {true, false, false}, .ranks = ranks});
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
  step();
  std::vector<std::string> events = events_during(step);
  // The rows that are guarded take launches of their own, and a copy on each side.
  std::erase_if(events, [](const std::string& label) {
    return label.starts_with("Kokkos::") || label == "halocart copy";
  });
  const auto repeated = [](const std::string& a, const std::string& b) {
    return a == b && a == "stencil";
  };
  events.erase(std::unique(events.begin(), events.end(), repeated), events.end());
  EXPECT_THAT(events, testing::ElementsAre("halocart pack", "MPI_Isend", "halocart walls",
                                           "halocart walls", "stencil", "MPI_Wait", "MPI_Wait",
                                           "halocart unpack", "stencil"));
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
