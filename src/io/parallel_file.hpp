#pragma once

#include <optional>

#include <halocart/io/checkpoint.hpp>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// Throws Error where MPI could not take a hint. Not collective.
void validate_hints(const Hints& hints);

/// Makes an empty file through MPI-IO, since hints on striping count only then. Not collective.
void create_with_hints(const Path& path, const Hints& hints);

/// An HDF5 file that is open on all ranks. All of it is collective, and throws Error on all.
class ParallelFile {
 public:
  ParallelFile(const Path& path, unsigned access, MPI_Comm comm, const Hints& hints);

  [[nodiscard]] h5::Handle field(const std::string& name) const;
  void sync_and_close();

 private:
  void collectively(const char* action, FunctionRef<void()> call) const;

  Path path_;
  MPI_Comm comm_;
  std::optional<h5::MpiName> name_;
  h5::Handle file_;
};

}  // namespace halocart::detail
