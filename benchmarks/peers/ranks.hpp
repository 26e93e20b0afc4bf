#pragma once

#include <thread>

#include <mpi.h>

#include "problem.hpp"

namespace peers {

struct Ranks {
  static bool is_first() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
  }
  static void add_up(Fingerprint& fingerprint) {
    MPI_Allreduce(MPI_IN_PLACE, fingerprint.sums.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  /// A rank that waited inside MPI would take a core from the contender whose turn it is.
  static void share(int& setting) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&setting, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  static void wait() { MPI_Barrier(MPI_COMM_WORLD); }
};

}  // namespace peers
