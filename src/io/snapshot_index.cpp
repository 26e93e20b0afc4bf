#include "io/snapshot_index.hpp"

#include <algorithm>
#include <charconv>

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

void SnapshotIndex::write() const {
  std::string steps;
  for (const auto& [step, entry] : entries_) steps += entry;
  if (steps.empty()) {
    std::filesystem::remove(path());
  } else {
    write_file(path(), xdmf_of_series(steps));
  }
}

}  // namespace halocart::detail
