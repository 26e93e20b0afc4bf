// Preloaded into tests. Debian's MPICH spins while it waits, which makes 12 ranks on 2 cores a
// hundred times slower, and no setting changes that.

#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto original = reinterpret_cast<unsigned (*)(void*)>(
      dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
  const unsigned events = original(worker);
  if (events == 0) sched_yield();
  return events;
}
