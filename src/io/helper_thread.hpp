#pragma once

// Threads for slow calls to the file system. They call neither MPI, HDF5 nor Kokkos, and their work
// allocates nothing, since an MPI without threads may watch the heap.

#include <functional>
#include <thread>

#include "io/files.hpp"

namespace halocart::detail {

/// It takes no signals, and may use the job's spare cores.
class HelperThread {
 public:
  HelperThread() = default;
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;
  ~HelperThread() { wait(); }

  /// After any earlier work. Where no thread can be started, the caller does it.
  void start(std::function<void()> work);
  void wait();

 private:
  std::function<void()> work_;
  std::thread thread_;
};

/// To free a large file's space can take as long as to copy its values. A file that is open loses
/// only its name when it is removed or replaced, so that part can be left to a thread.
class Disposal {
 public:
  /// `unname` removes or replaces the file, which need not exist.
  void dispose(const Path& file, FunctionRef<void()> unname);
  /// Until the space is free.
  void wait() { thread_.wait(); }

 private:
  HelperThread thread_;
};

}  // namespace halocart::detail
