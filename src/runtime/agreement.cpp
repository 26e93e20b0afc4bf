#include "runtime/agreement.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "runtime/communicator.hpp"

namespace halocart::detail {
namespace {

constexpr std::chrono::seconds patience{5};

/// The lowest rank on which `condition` holds, or -1.
int first_rank_where(MPI_Comm comm, bool condition) {
  const int size = size_of(comm);
  int first = condition ? rank_in(comm) : size;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  return first == size ? -1 : first;
}

}  // namespace

void broadcast_bytes(MPI_Comm comm, void* bytes, std::size_t count, int root) {
  constexpr std::size_t piece = 1U << 30U;
  for (std::size_t done = 0; done < count; done += piece) {
    MPI_Bcast(static_cast<char*>(bytes) + done, static_cast<int>(std::min(piece, count - done)),
              MPI_BYTE, root, comm);
  }
}

bool same_on_all_ranks(MPI_Comm comm, std::uint64_t checksum) {
  std::array common{checksum, ~checksum};
  MPI_Allreduce(MPI_IN_PLACE, common.data(), 2, MPI_UINT64_T, MPI_BAND, comm);
  return common[0] == ~common[1];
}

void require_same_call(MPI_Comm comm, std::string_view what, std::uint64_t arguments) {
  const std::uint64_t mine = checksum_of(what, arguments);
  if (same_on_all_ranks(comm, mine)) return;

  std::uint64_t roots = mine;
  broadcast(comm, roots);
  const int other = first_rank_where(comm, mine != roots);
  std::string root_call(what);
  std::string other_call(what);
  broadcast(comm, root_call, 0);
  broadcast(comm, other_call, other);
  if (root_call == other_call) {
    fail("ranks 0 and ", other, " call ", what,
         " with different arguments; the call is collective, so they must be the same");
  }
  fail("rank 0 calls ", root_call, " while rank ", other, " calls ", other_call,
       "; every rank must make the same collective calls in the same order");
}

bool all_ranks_arrive(MPI_Comm comm) {
  // A non-blocking barrier never matches a blocking call that another rank is waiting in.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &request);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  int arrived = 0;
  while (arrived == 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

void abort_job(std::string_view message) {
  const std::string line = text("halocart: rank ", rank_in(MPI_COMM_WORLD), ": ", message, "\n");
  std::fputs(line.c_str(), stderr);
  std::fflush(nullptr);
  // MPICH's launcher drops output that it has not read when the abort reaches it.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace halocart::detail

namespace halocart {

void agree(MPI_Comm comm, detail::FunctionRef<void()> work) {
  bool failed = false;
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    failed = true;
    message = error.what();
  }
  const int first = detail::first_rank_where(comm, failed);
  if (first < 0) return;
  detail::broadcast(comm, message, first);
  throw Error(message);
}

void on_root(MPI_Comm comm, detail::FunctionRef<void()> work) {
  agree(comm, [&] {
    if (detail::rank_in(comm) == 0) work();
  });
}

}  // namespace halocart
