#pragma once

// What Kokkos lacks, from each GPU vendor's own calls: a stream of high priority, and one stream's
// wait for another without the host.

#include <optional>

#include <halocart/base/kokkos.hpp>

#include "base/text.hpp"
#include "base/vendor.hpp"

namespace halocart::detail {

#ifdef HALOCART_VENDOR

class SideStream {
 public:
  SideStream() {
    // Its small kernels then go ahead of the interior's blocks that have yet to start.
    int lowest = 0;
    int highest = 0;
    check(HALOCART_VENDOR(DeviceGetStreamPriorityRange)(&lowest, &highest));
    check(HALOCART_VENDOR(StreamCreateWithPriority)(&stream_, HALOCART_VENDOR(StreamNonBlocking),
                                                    highest));
    check(HALOCART_VENDOR(EventCreateWithFlags)(&event_, HALOCART_VENDOR(EventDisableTiming)));
    space_.emplace(stream_);
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() {
    space_.reset();
    static_cast<void>(HALOCART_VENDOR(EventDestroy)(event_));
    static_cast<void>(HALOCART_VENDOR(StreamDestroy)(stream_));
  }

  [[nodiscard]] const ExecutionSpace& space() const { return *space_; }

  void let_follow(const ExecutionSpace& later, const ExecutionSpace& earlier) const {
    check(HALOCART_VENDOR(EventRecord)(event_, earlier.HALOCART_VENDOR(_stream)()));
    check(HALOCART_VENDOR(StreamWaitEvent)(later.HALOCART_VENDOR(_stream)(), event_, 0));
  }

 private:
  static void check(HALOCART_VENDOR(Error_t) status) {
    if (status == HALOCART_VENDOR(Success)) return;
    Kokkos::abort(text("the GPU has failed: ", HALOCART_VENDOR(GetErrorString)(status)).c_str());
  }

  HALOCART_VENDOR(Stream_t) stream_ {};
  HALOCART_VENDOR(Event_t) event_ {};
  std::optional<ExecutionSpace> space_;
};

#elif defined(KOKKOS_ENABLE_SYCL)

class SideStream {
 public:
  [[nodiscard]] const ExecutionSpace& space() const { return space_; }

  static void let_follow(const ExecutionSpace& later, const ExecutionSpace& earlier) {
    later.sycl_queue().ext_oneapi_submit_barrier(
        {earlier.sycl_queue().ext_oneapi_submit_barrier()});
  }

 private:
  ExecutionSpace space_ = Kokkos::Experimental::partition_space(ExecutionSpace(), 1).front();
};

#else

/// With any other back end, both streams are the same.
struct SideStream {
  static ExecutionSpace space() { return {}; }
  static void let_follow(const ExecutionSpace& /*later*/, const ExecutionSpace& /*earlier*/) {}
};

#endif

}  // namespace halocart::detail
