#include "support/device_watch.hpp"

#include <map>
#include <optional>

#include <halocart/base/kokkos.hpp>

#include "base/buffer.hpp"
#include "base/tuning.hpp"
#include "runtime/device.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace {

namespace tools = Kokkos::Tools::Experimental;
using Space = Kokkos::Tools::SpaceHandle;

std::optional<std::vector<std::string>> events;
std::map<const void*, std::uint64_t> device_memory;
int open_accesses = 0;

void protect([[maybe_unused]] bool from_host) {
#ifdef __SANITIZE_ADDRESS__
  for (const auto& [start, bytes] : device_memory)
    (from_host ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
#endif
}

void begin_access() {
  if (open_accesses++ == 0) protect(false);
}

void end_access() {
  if (--open_accesses == 0) protect(true);
}

void begin_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  note_event(label);
  begin_access();
}

}  // namespace

void watch_device() {
  if (!halocart::detail::fields_on_device()) return;
  tools::set_begin_parallel_for_callback(begin_kernel);
  tools::set_begin_parallel_reduce_callback(begin_kernel);
  tools::set_end_parallel_for_callback([](std::uint64_t) { end_access(); });
  tools::set_end_parallel_reduce_callback([](std::uint64_t) { end_access(); });
  // An MPI that is GPU-aware may touch the memory at any time.
  if (!halocart::detail::fields_are_emulated() || halocart::detail::gpu_aware_mpi()) return;
  tools::set_begin_deep_copy_callback([](Space, const char*, const void*, Space, const char*,
                                         const void*, std::uint64_t) { begin_access(); });
  tools::set_end_deep_copy_callback(end_access);
  tools::set_allocate_data_callback(
      [](Space, const char* label, const void* start, std::uint64_t bytes) {
        // Kokkos 3.4 gives the address of its header, which it goes on to write.
        constexpr std::uint64_t header = KOKKOS_VERSION < 30500 ? 128 : 0;
        if (std::string_view(label).ends_with(halocart::detail::emulated_mark))
          device_memory[static_cast<const char*>(start) + header] = bytes;
      });
  tools::set_deallocate_data_callback([](Space, const char*, const void* start, std::uint64_t) {
    const auto found = device_memory.lower_bound(start);
    if (found != device_memory.end() && found->first <= static_cast<const char*>(start) + 128)
      device_memory.erase(found);
  });
}

void note_event(const char* name) {
  if (events) events->emplace_back(name);
}

void start_noting_events() { events.emplace(); }

std::vector<std::string> stop_noting_events() {
  return std::exchange(events, std::nullopt).value();
}
