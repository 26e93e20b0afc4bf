#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <thread>

#include <halocart/base/kokkos.hpp>
#include <halocart/runtime/runtime.hpp>

#include "runtime/agreement.hpp"
#include "runtime/at_mpi_end.hpp"
#include "runtime/communicator.hpp"
#include "runtime/device.hpp"
#include "runtime/start_kokkos.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halocart {
namespace {

/// OpenMP's own default gives every rank all cores that it may run on.
void share_cores([[maybe_unused]] int ranks_on_node) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks_on_node;
  omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
#endif
}

void end_mpi_after_failure() {
  if (!detail::mpi_running()) return;
  if (!detail::all_ranks_arrive(MPI_COMM_WORLD)) {
    detail::abort_job("an exception ended this rank, but not the others");
  }
  MPI_Finalize();
}

}  // namespace

void detail::start_kokkos_together(MPI_Comm comm, int& argc, char**& argv) {
  Communicator node;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.receive());
  // Some of the ranks may have started it already, for another communicator.
  const bool running = Kokkos::is_initialized();
  agree(comm, [&] {
    if (running) return;
    require_device();
    choose_device(argc, argv, rank_in(node));
  });
  if (running) return;
  share_cores(size_of(node));
  Kokkos::initialize(argc, argv);
}

void detail::start_kokkos_until_mpi_ends(MPI_Comm comm) {
  const bool running = Kokkos::is_initialized();
  std::string program = "halocart";
  std::array<char*, 2> arguments{program.data(), nullptr};
  int argc = 1;
  char** argv = arguments.data();
  start_kokkos_together(comm, argc, argv);
  if (running) return;
  static const AtMpiEnd end_kokkos([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

Runtime::Runtime(int& argc, char**& argv) : exceptions_at_start_(std::uncaught_exceptions()) {
  owns_kokkos_ = !Kokkos::is_initialized();
  if (owns_kokkos_) detail::choose_device(argc, argv);
  if (!detail::mpi_running()) {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) throw Error("MPI has ended and cannot start again; keep one Runtime in main");
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    owns_mpi_ = true;
  }
  if (!owns_kokkos_) return;
  // In a program that started MPI itself, not every rank need come here.
  if (!owns_mpi_) {
    Kokkos::initialize(argc, argv);
    return;
  }
  try {
    detail::start_kokkos_together(MPI_COMM_WORLD, argc, argv);
  } catch (const Error&) {
    std::atexit(end_mpi_after_failure);
    throw;
  }
}

Runtime::~Runtime() {
  if (owns_kokkos_) Kokkos::finalize();
  if (!owns_mpi_) return;
  if (std::uncaught_exceptions() == exceptions_at_start_) {
    MPI_Finalize();
  } else if (std::atexit(end_mpi_after_failure) != 0) {
    end_mpi_after_failure();
  }
}

}  // namespace halocart
