#pragma once

// The device's two queues of work, and every wait for them. On a CPU all of this does nothing.

#include <cstdint>
#include <string_view>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// Users' work and nearly all of halocart's goes into the main stream. The side stream packs and
/// unpacks halos and computes the rim, beside the interior.
enum class Stream : std::uint8_t { main, side };

/// Why something waits for a stream. A test leaves out each in turn, and must then fail.
enum class Wait : std::uint8_t {
  copy_to_host,    ///< the host reads the copy next
  copy_to_device,  ///< the host may overwrite the source next
  ring_full,       ///< the same, for all that `send_to_device` has queued
  release,         ///< a kernel may still use memory that is about to be freed
  copy_from,       ///< the user may overwrite their array
  copy_to,         ///< the user may read their array
  exchange_halos,  ///< the user's own code reads the ghosts next
  c_call,          ///< C and Fortran have no way to follow the stream
  send,            ///< MPI reads what was packed, and overwrites what was unpacked before
  timing,          ///< a clock is read next
  fork,            ///< the side stream waits for the main one
  join,            ///< the main stream waits for the side one
};

/// A fence: the host waits for all that is in the current stream.
void wait_for_device(Wait why);
/// The time, once the device has caught up with the host.
double device_clock();
/// A clock that stands still during fences, whose time belongs to the kernels.
double unfenced_clock();

// Later work in one stream follows all that is now in the other. The host does not wait. From a
// fork to its join the main stream must get no table and free no buffer, since fences there go by
// one stream.
void fork_streams();
void join_streams();

/// Makes the side stream the current one, for its lifetime.
class OnSideStream {
 public:
  OnSideStream();
  OnSideStream(const OnSideStream&) = delete;
  OnSideStream& operator=(const OnSideStream&) = delete;
  ~OnSideStream();
};

// Both go into the current stream, and may return before the copy has ended.
void queue_copy_to_device(void* to, const void* from, Index bytes);
void queue_copy_to_host(void* to, const void* from, Index bytes);

/// What halocart has asked of this rank's device so far.
struct DeviceCounts {
  std::int64_t launches = 0;
  std::int64_t fences = 0;
  std::int64_t timings = 0;  ///< among the fences
  std::int64_t copies = 0;
  std::int64_t allocations = 0;
};
DeviceCounts& device_counts();

/// For tests: `watcher` is told of each launch, until another or null takes its place.
void watch_launches(void (*watcher)(std::string_view label, Stream stream));

}  // namespace halocart::detail
