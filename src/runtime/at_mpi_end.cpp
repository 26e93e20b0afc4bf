#include "runtime/at_mpi_end.hpp"

#include <utility>

#include "runtime/agreement.hpp"

namespace halocart::detail {

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
AtMpiEnd::AtMpiEnd(std::function<void()> work) : work_(std::move(work)) {
  const auto deleted = [](MPI_Comm, int, void* attribute, void*) -> int {
    const auto due = std::exchange(*static_cast<std::function<void()>*>(attribute), nullptr);
    if (due) or_abort(due);
    return MPI_SUCCESS;
  };
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted, &key_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key_, &work_);
}

AtMpiEnd::~AtMpiEnd() {
  if (!std::exchange(work_, nullptr)) return;
  MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
  MPI_Comm_free_keyval(&key_);
}

}  // namespace halocart::detail
