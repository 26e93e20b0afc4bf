#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include <unistd.h>

#include "runtime/communicator.hpp"

namespace fs = std::filesystem;

/// A directory for one test, with a name that paths often trip over.
class Scratch {
 public:
  explicit Scratch(MPI_Comm comm) : comm_(comm) {
    int process = getpid();
    MPI_Bcast(&process, 1, MPI_INT, 0, comm);
    path_ = fs::temp_directory_path() / ("halocart 12:30 " + std::to_string(process));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    on_root([&] { fs::remove_all(path_); });
  }

  fs::path operator/(const char* name) const { return path_ / name; }

  template <class Work>
  void on_root(const Work& work) const {
    MPI_Barrier(comm_);
    if (halocart::detail::rank_in(comm_) == 0) work();
    MPI_Barrier(comm_);
  }

 private:
  MPI_Comm comm_;
  fs::path path_;
};

inline std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}
