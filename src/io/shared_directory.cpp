#include "io/shared_directory.hpp"

#include <array>
#include <cstdio>
#include <random>

#include <fcntl.h>

#include "base/text.hpp"
#include "runtime/agreement.hpp"
#include "runtime/communicator.hpp"

namespace halocart::detail {
namespace {

constexpr std::string_view draft_prefix = "draft-";

std::string agreed_word(MPI_Comm comm) {
  std::string word = rank_in(comm) == 0 ? unique_word() : "";
  broadcast(comm, word);
  return word;
}

void require_visible(MPI_Comm comm, const Path& file, const Path& directory) {
  agree(comm, [&] {
    std::error_code error;
    if (std::filesystem::exists(file, error)) return;
    fail("rank ", rank_in(comm), " on ", host_name(), " cannot see a file that rank 0 has made in ",
         quoted(directory.empty() ? "." : directory), error ? text(" (", error.message(), ")") : "",
         "; use a directory on a file system that all hosts share");
  });
}

}  // namespace

std::string unique_word() {
  std::random_device random;
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x%08x", random(), random());
  return digits.data();
}

void require_shared(MPI_Comm comm, const Path& directory) {
  if (size_of(comm) == 1) return;
  const SharedDraft trial(comm, directory / ".shared", [](const Path& path) {
    const Descriptor file(path, O_WRONLY | O_CREAT);
  });
}

SharedDraft::SharedDraft(MPI_Comm comm, const Path& target, FunctionRef<void(const Path&)> create)
    : path_(partial_of(target) / text(draft_prefix, agreed_word(comm))),
      is_root_(rank_in(comm) == 0) {
  try {
    on_root(comm, [&] {
      remove();  // the ranks of a killed job may still be writing to what it left
      make_directories(target.parent_path());
      make_directories(path_.parent_path());
      create(path_);
    });
    require_visible(comm, path_, target.parent_path());
  } catch (const Error&) {
    remove();
    throw;
  }
}

SharedDraft::~SharedDraft() { remove(); }

void SharedDraft::remove() const {
  if (is_root_) remove_partial(path_.parent_path());
}

void remove_partial(const Path& partial) {
  std::error_code ignored;
  // Open MPI tries out locks with files of its own, whose names start with the draft's.
  for (std::filesystem::directory_iterator entry(partial, ignored), end; entry != end;
       entry.increment(ignored)) {
    if (entry->path().filename().string().starts_with(draft_prefix))
      std::filesystem::remove(*entry, ignored);
  }
  std::filesystem::remove(partial, ignored);
}

}  // namespace halocart::detail
