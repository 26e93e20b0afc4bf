// Runs an app on many command lines in one job, since starting a job takes far longer than refusing
// a config. It is linked with the app's own object file and --wrap=main. The argument "then" ends
// each command line, after which rank 0 prints "status N" on standard error.

#include <array>
#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <halocart/runtime/runtime.hpp>

#include "runtime/communicator.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" int __real_main(int argc, char** argv);

extern "C" int __wrap_main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  std::vector<char*> line{argv[0]};
  for (char* argument : std::span(argv + 1, argc - 1)) {
    if (std::string_view(argument) != "then") {
      line.push_back(argument);
      continue;
    }
    line.push_back(nullptr);
    const int status = __real_main(static_cast<int>(line.size()) - 1, line.data());
    line.resize(1);

    std::array most{status, -status};
    MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (most[0] != -most[1]) return 1;  // the ranks disagree
    if (halocart::detail::rank_in(MPI_COMM_WORLD) == 0) std::fprintf(stderr, "status %d\n", status);
  }
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
