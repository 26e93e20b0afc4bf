#pragma once

// Files that one rank makes and the others open, which may be on other hosts.
//
// A host on NFS remembers for a while where a name led, or that it led nowhere. So such a file gets
// a name that was never used before.

#include <mpi.h>

#include "io/files.hpp"

namespace halocart::detail {

/// Sixteen random hexadecimal digits.
std::string unique_word();

/// Throws Error on all ranks unless the path leads to the same directory on all. Collective.
void require_shared(MPI_Comm comm, const Path& directory);

/// Where all ranks write a file until it is whole: under a new name in the directory NAME.partial.
/// Making one is collective, and throws Error on all ranks.
class SharedDraft {
 public:
  /// Rank 0 calls `create` to make the file, which all ranks must then find.
  SharedDraft(MPI_Comm comm, const Path& target, FunctionRef<void(const Path&)> create);
  SharedDraft(const SharedDraft&) = delete;
  SharedDraft& operator=(const SharedDraft&) = delete;
  ~SharedDraft();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  void remove() const;

  Path path_;
  bool is_root_;
};

/// Removes a NAME.partial, be it a file or a directory of drafts. What else is in it stays.
void remove_partial(const Path& partial);

}  // namespace halocart::detail
