#include "io/snapshot_index.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include <fcntl.h>

#include "io/header.hpp"
#include "io/xdmf.hpp"

namespace halocart::detail {

std::string numbered_name(std::string_view kind, std::int64_t step) {
  const std::string digits = to_text(step);
  return text(kind, "_", std::string(9 - std::min<std::size_t>(digits.size(), 9), '0'), digits,
              ".h5");
}

std::vector<std::int64_t> numbered_steps(const Path& directory, std::string_view kind) {
  std::vector<std::int64_t> steps;
  const Path listed = directory.empty() ? "." : directory;
  if (!std::filesystem::is_directory(listed)) return steps;
  for (const auto& entry : std::filesystem::directory_iterator(listed)) {
    const std::string name = entry.path().filename().string();
    if (name.size() <= kind.size()) continue;
    std::int64_t step = 0;
    std::from_chars(name.data() + kind.size() + 1, name.data() + name.size(), step);
    if (name == numbered_name(kind, step)) steps.push_back(step);
  }
  std::ranges::sort(steps, std::ranges::greater());
  return steps;
}

void SnapshotIndex::keep_before(std::int64_t step) {
  if (step <= current_.last_step) {
    current_ = {};
    spare_ = {};
  }
  entries_.erase(entries_.lower_bound(step), entries_.end());
  if (std::exchange(scanned_, true)) return;
  for (const std::int64_t found : numbered_steps(directory_, snapshot_kind)) {
    if (found >= step) continue;
    const std::string name = numbered_name(snapshot_kind, found);
    try {
      entries_[found] = xdmf_of_step(read_metadata(directory_ / name), name);
    } catch (const Error&) {
      continue;  // a viewer could not open it either, and it must not stop the run
    }
  }
}

void SnapshotIndex::end_before(std::int64_t step) {
  keep_before(step);
  write();
}

void SnapshotIndex::end_with(const FileInfo& snapshot) {
  keep_before(snapshot.step);
  entries_[snapshot.step] = xdmf_of_step(snapshot, numbered_name(snapshot_kind, snapshot.step));
  write();
}

void SnapshotIndex::write() {
  namespace fs = std::filesystem;
  if (entries_.empty()) return void(fs::remove(path()));
  if (!spare_.file || !spare_.file->is_named(spare())) {
    fs::remove(spare());
    spare_ = {.file = std::make_unique<Descriptor>(spare(), O_WRONLY | O_CREAT)};
  }
  Version next = std::exchange(spare_, {});
  std::fstream file(spare(), std::ios::binary | std::ios::in | std::ios::out);
  if (next.bytes == 0) {
    file << xdmf_head;
  } else {
    file.seekp(static_cast<std::streamoff>(next.bytes - xdmf_tail.size()));
  }
  for (auto entry = entries_.upper_bound(next.last_step); entry != entries_.end(); ++entry)
    file << entry->second;
  next.bytes = (file << xdmf_tail).tellp();
  next.last_step = entries_.rbegin()->first;
  file.close();
  if (!file) {
    const int reason = errno;
    fs::remove(spare());
    errno = reason;
    fail_on("write", path());
  }

  // A short index, or one on a file system without hard links, is written whole each time.
  constexpr std::uintmax_t longest_without_spare = 32 << 10U;
  const Path link = partial_of(spare());
  std::error_code no_link;
  fs::remove(link, no_link);
  const bool keeps =
      current_.file && current_.bytes > longest_without_spare && current_.file->is_named(path());
  if (keeps) fs::create_hard_link(path(), link, no_link);
  replace_durably(spare(), path());
  if (keeps && !no_link) {
    fs::rename(link, spare());
    spare_ = std::move(current_);
  }
  current_ = std::move(next);
}

SnapshotIndex::~SnapshotIndex() {
  std::error_code ignored;
  if (spare_.file && spare_.file->is_named(spare())) std::filesystem::remove(spare(), ignored);
}

}  // namespace halocart::detail
