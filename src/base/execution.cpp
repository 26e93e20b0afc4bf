#include "base/execution.hpp"

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "base/tuning.hpp"

namespace halocart::detail {
namespace {

using HostSpace = Kokkos::DefaultHostExecutionSpace;

/// Fewer points than this are done sooner than threads wake.
constexpr Index smallest_part = 4096;

}  // namespace

bool fields_on_device() { return gpu_build || (has_device_paths && fields_are_emulated()); }
bool fields_on_gpu() { return gpu_build; }
bool kokkos_running() { return Kokkos::is_initialized(); }
const char* back_end_name() { return ExecutionSpace::name(); }
// NOLINTNEXTLINE(readability-static-accessed-through-instance): static before Kokkos 4 only
int host_threads() { return HostSpace().concurrency(); }

const std::string& kernel_name(std::string_view label) {
  thread_local std::string name;
  return name.assign(label);
}

void run_tasks(std::string_view label, Index count, FunctionRef<void(Index)> task) {
  Kokkos::parallel_for(kernel_name(label),
                       Kokkos::RangePolicy<HostSpace, Kokkos::IndexType<Index>>(0, count), task);
}

void for_each_part(std::string_view label, const Box& box, FunctionRef<void(const Box&)> work) {
  if (box.count() <= smallest_part) return work(box);
  const Index share = ceil_div(box.count(), Index{4} * host_threads());
  const Pieces parts = Pieces::of_at_most(box, std::max(share, smallest_part));
  run_tasks(label, parts.count(), [&](Index n) { work(parts[n]); });
}

ProfiledRegion::ProfiledRegion(const char* name) : shown_(Kokkos::Tools::profileLibraryLoaded()) {
  if (shown_) Kokkos::Profiling::pushRegion(name);
}

ProfiledRegion::~ProfiledRegion() {
  if (shown_) Kokkos::Profiling::popRegion();
}

}  // namespace halocart::detail
