#include "base/emulation.hpp"

#include <array>
#include <deque>
#include <map>
#include <optional>

#include <halocart/base/kokkos.hpp>

#include "base/tuning.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace halocart::detail::emulation {
namespace {

class Device {
 public:
  void queue(Stream stream, std::function<void()> work) {
    // A GPU's queue is finite too.
    constexpr Index most_queued = 1024;
    Queue& own = queue_of(stream);
    own.steps.push_back({std::move(work)});
    if (std::ssize(own.steps) > most_queued) run(stream, own.done + most_queued / 2);
  }

  void let_follow(Stream stream) {
    Queue& own = queue_of(stream);
    own.steps.push_back({{}, queue_of(other_than(stream)).end(), ++own.waits % 2 == 0});
  }

  void drain(Stream stream) { run(stream, queue_of(stream).end()); }

  void add_memory(void* start, std::size_t bytes) {
    memory_[start] = bytes;
    protect(open_accesses_ == 0);
  }
  void remove_memory(void* start) {
    protect(false);
    memory_.erase(start);
    protect(open_accesses_ == 0);
  }

  void begin_access() {
    if (open_accesses_++ == 0) protect(false);
  }
  void end_access() {
    if (--open_accesses_ == 0) protect(true);
  }

 private:
  /// Some work, or else a wait until the other stream has done so many steps.
  struct Step {
    std::function<void()> work;
    Index awaited = 0;
    bool overtakes = false;  ///< whether the other stream's steps run before the last ones here
  };
  struct Queue {
    std::deque<Step> steps;
    Index done = 0;
    Index waits = 0;

    [[nodiscard]] Index end() const { return done + std::ssize(steps); }
  };

  static Stream other_than(Stream stream) {
    return stream == Stream::main ? Stream::side : Stream::main;
  }
  Queue& queue_of(Stream stream) { return queues_.at(static_cast<std::size_t>(stream)); }

  void run(Stream stream, Index end) {
    // A kernel that is destroyed may free a view, whose hook comes back here.
    if (running_ || queue_of(stream).done >= end) return;
    running_ = true;
    begin_access();
    run_steps(stream, end);
    end_access();
    running_ = false;
  }

  /// What two streams may do side by side runs in both orders, by turns.
  // NOLINTNEXTLINE(misc-no-recursion): each wait leads to earlier steps
  void run_steps(Stream stream, Index end) {
    Queue& own = queue_of(stream);
    while (own.done < end) {
      if (own.done + 1 < end && own.steps[1].overtakes) {
        own.steps[1].overtakes = false;
        run_steps(other_than(stream), own.steps[1].awaited);
        continue;
      }
      const Step step = std::move(own.steps.front());
      own.steps.pop_front();
      ++own.done;
      step.work ? step.work() : run_steps(other_than(stream), step.awaited);
    }
  }

  void protect([[maybe_unused]] bool from_host) const {
#ifdef __SANITIZE_ADDRESS__
    // An MPI that is GPU-aware may touch the memory at any time.
    if (tuning().gpu_aware_mpi.value_or(false)) return;
    for (const auto& [start, bytes] : memory_)
      (from_host ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
#endif
  }

  std::array<Queue, 2> queues_;
  std::map<void*, std::size_t> memory_;
  int open_accesses_ = 0;
  bool running_ = false;
};

Device emulated;
std::optional<Wait> omitted;

void begin_users_work() {
  emulated.drain(Stream::main);
  emulated.begin_access();
}

/// The user's own Kokkos calls belong to the main stream, but run at once.
bool follow_kokkos() {
  namespace tools = Kokkos::Tools::Experimental;
  using Space = Kokkos::Tools::SpaceHandle;
  // halocart's own loops that go through Kokkos here are on the host.
  tools::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t* id) {
    *id = std::string_view(label).starts_with("halocart ") ? 0 : 1;
    if (*id == 1) begin_users_work();
  });
  tools::set_end_parallel_for_callback([](std::uint64_t id) {
    if (id == 1) emulated.end_access();
  });
  const auto begin = [](const char*, std::uint32_t, std::uint64_t*) { begin_users_work(); };
  const auto end = [](std::uint64_t) { emulated.end_access(); };
  tools::set_begin_parallel_reduce_callback(begin);
  tools::set_end_parallel_reduce_callback(end);
  tools::set_begin_parallel_scan_callback(begin);
  tools::set_end_parallel_scan_callback(end);
  tools::set_begin_deep_copy_callback([](Space, const char*, const void*, Space, const char*,
                                         const void*, std::uint64_t) { begin_users_work(); });
  tools::set_end_deep_copy_callback([] { emulated.end_access(); });
  tools::set_deallocate_data_callback(
      [](Space, const char*, const void*, std::uint64_t) { emulated.drain(Stream::main); });
  tools::set_begin_fence_callback(
      [](const char*, std::uint32_t, std::uint64_t*) { emulated.drain(Stream::main); });
  Kokkos::push_finalize_hook([] { emulated.drain(Stream::main); });
  return true;
}

Device& device() {
  [[maybe_unused]] static const bool follows = follow_kokkos();
  return emulated;
}

}  // namespace

void queue(Stream stream, std::function<void()> work) { device().queue(stream, std::move(work)); }

void fence(Stream stream, Wait why) {
  if (why != omitted) device().drain(stream);
}

void let_follow(Stream stream, Wait why) {
  if (why != omitted) device().let_follow(stream);
}

void* allocate(std::size_t bytes, bool on_device) {
  void* memory = ::operator new(bytes);
  if (on_device) device().add_memory(memory, bytes);
  return memory;
}

void release(void* memory) {
  device().remove_memory(memory);
  ::operator delete(memory);
}

void omit(Wait why) { omitted = why; }

}  // namespace halocart::detail::emulation
