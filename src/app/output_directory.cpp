#include "app/output_directory.hpp"

#include <algorithm>
#include <regex>

#include "internal/files.hpp"

namespace halocart::app::detail {

namespace fs = std::filesystem;

namespace {

constexpr const char* unsaved_name = ".unsaved";

}  // namespace

Path OutputDirectory::index() const { return SnapshotIndex(path_).path(); }

Path OutputDirectory::checkpoint(std::int64_t step) const {
  return path_ / numbered_name(checkpoint_kind, step);
}

Path OutputDirectory::snapshot(std::int64_t step) const {
  return path_ / numbered_name(snapshot_kind, step);
}

std::vector<std::int64_t> OutputDirectory::checkpoints() const {
  return numbered_steps(path_, checkpoint_kind);
}

std::vector<std::int64_t> OutputDirectory::snapshots() const {
  return numbered_steps(path_, snapshot_kind);
}

std::vector<Path> OutputDirectory::logs() const {
  std::vector<Path> files{history(), probes(false), probes(true), journal_of(probes(true))};
  std::erase_if(files, [](const Path& file) { return !fs::exists(file); });
  return files;
}

std::vector<Path> OutputDirectory::output() const {
  std::vector<Path> files = logs();
  if (fs::exists(index())) files.push_back(index());
  for (const std::int64_t step : checkpoints()) files.push_back(checkpoint(step));
  for (const std::int64_t step : snapshots()) files.push_back(snapshot(step));
  std::ranges::sort(files);
  return files;
}

bool OutputDirectory::holds(const Path& file) const {
  std::error_code missing;
  return std::ranges::any_of(output(),
                             [&](const Path& own) { return fs::equivalent(own, file, missing); });
}

bool OutputDirectory::has_state_of(const Path& file) const {
  if (holds(file)) return true;
  try {
    const FileInfo given = read_metadata(file);
    const FileInfo own = read_metadata(checkpoint(given.step));
    return given.time == own.time && have_same_checksums(datasets_of(given), datasets_of(own));
  } catch (const Error&) {
    return false;
  }
}

void OutputDirectory::claim() {
  if (fs::is_directory(path_)) lock_ = std::make_unique<DirectoryLock>(path_);
}

void OutputDirectory::remove_output() const {
  for (const Path& file : output()) fs::remove(file);
}

void OutputDirectory::remove_unfinished() const {
  // Open MPI tries out locks with files of its own whenever it opens one.
  const std::regex unfinished(
      R"(((checkpoint|snapshot)_\d+\.h5|probes\.h5|(probes|history)\.csv|snapshots\.xdmf(\.partial)?|\.unsaved|\.shared))"
      R"((\.partial|(\.partial)?(\.locktest\.\d+|-\d+-\d+\.lock)))");
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (std::regex_match(entry.path().filename().string(), unfinished)) remove_partial(entry);
  }
}

std::vector<Path> OutputDirectory::copy_logs_aside() const {
  std::vector<Path> copies;
  for (const Path& log : logs()) {
    replace_file(copies.emplace_back(free_name_beside(log)), [&](const Path& partial) {
      fs::copy_file(log, partial, fs::copy_options::overwrite_existing);
    });
  }
  return copies;
}

std::vector<Path> OutputDirectory::set_all_aside() const {
  std::vector<Path> files = output();
  for (Path& file : files) file = set_aside(file);
  return files;
}

std::vector<Path> OutputDirectory::set_checkpoints_aside_after(std::int64_t step) const {
  std::vector<Path> renamed;
  for (const std::int64_t found : checkpoints()) {
    if (found > step) renamed.push_back(set_aside(checkpoint(found)));
  }
  return renamed;
}

std::vector<Path> OutputDirectory::set_snapshots_aside_after(std::int64_t step) const {
  SnapshotIndex(path_).end_before(step + 1);
  std::vector<Path> renamed;
  for (const std::int64_t found : snapshots()) {
    if (found > step) renamed.push_back(set_aside(snapshot(found)));
  }
  return renamed;
}

void OutputDirectory::require_claimed() const {
  if (!lock_ || lock_->is_held()) return;
  fail("the output directory ", quoted(path_),
       " was removed or replaced during the run, or another run has taken it over; nothing more "
       "was written");
}

void OutputDirectory::mark_unsaved(const std::string& run) const {
  write_file(path_ / unsaved_name, run);
}
void OutputDirectory::unmark() const { fs::remove(path_ / unsaved_name); }

bool OutputDirectory::is_marked_unsaved(const std::string& run) const {
  const Path mark = path_ / unsaved_name;
  return fs::exists(mark) && fs::file_size(mark) == run.size() &&
         read_file(mark, std::ssize(run)) == run;
}

}  // namespace halocart::app::detail
