#include "io/helper_thread.hpp"

#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace halocart::detail {
namespace {

/// A launcher binds a rank to its cores, and a thread inherits that. The job's spare cores are
/// among those of the launcher itself.
void use_launchers_cores() {
#ifdef __linux__
  cpu_set_t own;
  cpu_set_t launchers;
  if (sched_getaffinity(0, sizeof(own), &own) != 0 ||
      sched_getaffinity(getppid(), sizeof(launchers), &launchers) != 0)
    return;
  CPU_OR(&own, &own, &launchers);
  sched_setaffinity(0, sizeof(own), &own);
#endif
}

}  // namespace

void HelperThread::start(std::function<void()> work) {
  wait();
  work_ = std::move(work);
  // The thread inherits this mask, so the program's signals go where they did before.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    thread_ = std::thread([this] {
      use_launchers_cores();
      work_();
    });
  } catch (const std::system_error&) {
    work_();
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void HelperThread::wait() {
  if (thread_.joinable()) thread_.join();
}

void Disposal::dispose(const Path& file, FunctionRef<void()> unname) {
  const int held = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (held < 0) return unname();
  try {
    unname();
  } catch (const std::exception&) {
    close(held);
    throw;
  }
  thread_.start([held] { close(held); });
}

}  // namespace halocart::detail
