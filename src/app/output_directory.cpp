#include "app/output_directory.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace halocart::app::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view prefix = "checkpoint_";

fs::path free_name_beside(const fs::path& file) {
  fs::path name = file.string() + ".aside";
  for (int n = 2; fs::exists(name); ++n) name = fmt::format("{}.aside{}", file.string(), n);
  return name;
}

}  // namespace

fs::path OutputDirectory::checkpoint(std::int64_t step) const {
  return path_ / fmt::format("{}{:09}.h5", prefix, step);
}

std::vector<std::int64_t> OutputDirectory::steps_with(const char* suffix) const {
  std::vector<std::int64_t> steps;
  if (!fs::is_directory(path_)) return steps;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(prefix)) continue;
    std::int64_t step = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), step);
    if (name == checkpoint(step).filename().concat(suffix)) steps.push_back(step);
  }
  std::ranges::sort(steps, std::ranges::greater());
  return steps;
}

std::vector<std::int64_t> OutputDirectory::checkpoints() const { return steps_with(""); }

std::vector<fs::path> OutputDirectory::logs() const {
  std::vector<fs::path> files{history(), probes(false), probes(true)};
  std::erase_if(files, [](const fs::path& file) { return !fs::exists(file); });
  return files;
}

std::vector<fs::path> OutputDirectory::output() const {
  std::vector<fs::path> files = logs();
  for (const std::int64_t step : checkpoints()) files.push_back(checkpoint(step));
  std::ranges::sort(files);
  return files;
}

bool OutputDirectory::holds(const fs::path& file) const {
  std::error_code missing;
  return std::ranges::any_of(
      output(), [&](const fs::path& own) { return fs::equivalent(own, file, missing); });
}

std::vector<fs::path> OutputDirectory::copy_logs_aside() const {
  std::vector<fs::path> copies;
  for (const fs::path& log : logs()) fs::copy_file(log, copies.emplace_back(free_name_beside(log)));
  return copies;
}

void OutputDirectory::remove_output() const {
  for (const fs::path& file : output()) fs::remove(file);
}

std::vector<fs::path> OutputDirectory::set_aside_after(std::int64_t step) const {
  for (const std::int64_t unfinished : steps_with(".partial"))
    fs::remove(checkpoint(unfinished).concat(".partial"));
  std::vector<fs::path> renamed;
  for (const std::int64_t later : checkpoints()) {
    if (later <= step) break;
    fs::rename(checkpoint(later), renamed.emplace_back(free_name_beside(checkpoint(later))));
  }
  return renamed;
}

void OutputDirectory::keep_newest(std::int64_t count) const {
  const std::vector<std::int64_t> steps = checkpoints();
  for (auto n = count; count > 0 && n < std::ssize(steps); ++n) fs::remove(checkpoint(steps[n]));
}

}  // namespace halocart::app::detail
