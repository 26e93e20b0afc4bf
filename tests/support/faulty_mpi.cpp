// Preloaded, it breaks messages past an eager limit of 8 KiB in the way that FAULT names.

#include <cstdlib>
#include <string_view>

#include <mpi.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they differ between MPIs
extern "C" int MPI_Sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to,
                            int out_tag, void* in, int in_count, MPI_Datatype in_type, int from,
                            int in_tag, MPI_Comm comm, MPI_Status* status) {
  const int result = PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type,
                                   from, in_tag, comm, status);
  const char* fault = std::getenv("FAULT");
  if (in_count <= 8192 || from != 0 || fault == nullptr) return result;
  if (std::string_view(fault) == "stall") pause();
  static_cast<char*>(in)[in_count - 1] = 0;
  return result;
}
