#pragma once

// What compiled code needs of Kokkos, for files that launch no kernel and so need not include it.

#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>
#include <halocart/detail/base/function_ref.hpp>

namespace halocart::detail {

/// Whether fields are on a real device, and not on the host or an emulated one.
bool fields_on_gpu();
bool kokkos_running();
const char* back_end_name();
int host_threads();

/// Calls `task(n)` for each n below `count`. Each host thread takes one run of consecutive tasks.
void run_tasks(std::string_view label, Index count, FunctionRef<void(Index)> task);

/// Shows its lifetime to a Kokkos profiling tool, if one is loaded.
class ProfiledRegion {
 public:
  explicit ProfiledRegion(const char* name);
  ProfiledRegion(const ProfiledRegion&) = delete;
  ProfiledRegion& operator=(const ProfiledRegion&) = delete;
  ~ProfiledRegion();

  [[nodiscard]] bool shown() const { return shown_; }

 private:
  bool shown_;
};

}  // namespace halocart::detail
