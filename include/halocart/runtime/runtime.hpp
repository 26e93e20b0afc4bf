#pragma once

namespace halocart {

/// Starts those of MPI and Kokkos that are not running, and ends those again. Collective over
/// MPI_COMM_WORLD where it starts MPI. A program that starts both itself needs none.
///
/// It asks for MPI_THREAD_FUNNELED: call halocart from one thread. Unless the environment or a
/// Kokkos flag sets the number of threads, the ranks of a node share its cores evenly. They
/// take its GPUs in turn, unless Kokkos is told which to take.
///
/// Where an exception ends its life, MPI lives on until the program exits, so the handler can
/// print. If the other ranks have not failed too by then, the job is aborted instead of left
/// hanging.
class Runtime {
 public:
  /// Takes Kokkos's own flags out of the arguments.
  Runtime(int& argc, char**& argv);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

 private:
  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
  int exceptions_at_start_;
};

}  // namespace halocart
