#pragma once

#include <functional>

namespace halocart::detail {

/// Runs `work` at the start of MPI_Finalize, where all of MPI still serves, unless this object is
/// gone by then. The one that was made last runs first. An exception aborts the job.
class AtMpiEnd {
 public:
  explicit AtMpiEnd(std::function<void()> work);
  AtMpiEnd(const AtMpiEnd&) = delete;
  AtMpiEnd& operator=(const AtMpiEnd&) = delete;
  ~AtMpiEnd();

 private:
  std::function<void()> work_;
  int key_ = 0;
};

}  // namespace halocart::detail
