#include "base/streams.hpp"

#include <cstring>

#include <halocart/detail/base/device_launch.hpp>

#include "base/emulation.hpp"
#include "base/execution.hpp"
#include "base/side_stream.hpp"
#include "base/stopwatch.hpp"

namespace halocart::detail {
namespace {

Stream current_stream = Stream::main;
double seconds_in_fences = 0;
void (*launch_watcher)(std::string_view, Stream) = nullptr;

/// Made at first use, since a rank without neighbours needs none.
const SideStream& side_stream() {
  static const SideStream* const side = [] {
    const auto* made = new SideStream;
    Kokkos::push_finalize_hook([made] { delete made; });
    return made;
  }();
  return *side;
}

ExecutionSpace space_of(Stream stream) {
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): with some back ends only
  return stream == Stream::main ? ExecutionSpace() : side_stream().space();
}

void let_follow(Stream later, Stream earlier, Wait why) {
  if (!fields_on_device()) return;
  if (!gpu_build) return emulation::let_follow(later, why);
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): with some back ends only
  side_stream().let_follow(space_of(later), space_of(earlier));
}

template <class To, class From>
void queue_copy(void* to, const void* from, Index bytes) {
  ++device_counts().copies;
  const auto count = static_cast<std::size_t>(bytes);
  if constexpr (gpu_build) {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    Kokkos::deep_copy(
        space_of(current_stream), Kokkos::View<char*, To, Unmanaged>(static_cast<char*>(to), count),
        Kokkos::View<const char*, From, Unmanaged>(static_cast<const char*>(from), count));
  } else if (fields_on_device()) {
    emulation::queue(current_stream, [=] { std::memcpy(to, from, count); });
  } else {
    std::memcpy(to, from, count);
  }
}

}  // namespace

ExecutionSpace begin_launch(std::string_view label) {
  ++device_counts().launches;
  if (launch_watcher != nullptr) launch_watcher(label, current_stream);
  return space_of(current_stream);
}

void emulate_launch(std::function<void()> kernel) {
  emulation::queue(current_stream, std::move(kernel));
}

void wait_for_device(Wait why) {
  if (!kokkos_running() || !fields_on_device()) return;
  ++device_counts().fences;
  const Stopwatch stopwatch(seconds_in_fences);
  gpu_build ? space_of(current_stream).fence() : emulation::fence(current_stream, why);
}

double device_clock() {
  ++device_counts().timings;
  wait_for_device(Wait::timing);
  return clock_seconds();
}

double unfenced_clock() { return clock_seconds() - seconds_in_fences; }

void fork_streams() { let_follow(Stream::side, Stream::main, Wait::fork); }
void join_streams() { let_follow(Stream::main, Stream::side, Wait::join); }

OnSideStream::OnSideStream() { current_stream = Stream::side; }
OnSideStream::~OnSideStream() { current_stream = Stream::main; }

void queue_copy_to_device(void* to, const void* from, Index bytes) {
  queue_copy<MemorySpace, Kokkos::HostSpace>(to, from, bytes);
}

void queue_copy_to_host(void* to, const void* from, Index bytes) {
  queue_copy<Kokkos::HostSpace, MemorySpace>(to, from, bytes);
}

DeviceCounts& device_counts() {
  static DeviceCounts counts;
  return counts;
}

void watch_launches(void (*watcher)(std::string_view, Stream)) { launch_watcher = watcher; }

}  // namespace halocart::detail
