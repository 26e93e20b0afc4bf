// Preloaded, it prints how many bytes each rank has sent in halo messages.

#include <cstdio>

#include <mpi.h>

namespace {
long sent = 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they differ between MPIs
extern "C" int MPI_Isend(const void* values, int count, MPI_Datatype type, int to, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  int size = 0;
  PMPI_Type_size(type, &size);
  sent += long{count} * size;
  return PMPI_Isend(values, count, type, to, tag, comm, request);
}

extern "C" int MPI_Finalize() {
  std::printf("sent %ld bytes\n", sent);
  return PMPI_Finalize();
}
