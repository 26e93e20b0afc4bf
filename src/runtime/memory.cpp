#include "runtime/memory.hpp"

#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace halocart::detail {
namespace {

/// The number after the word `key`; with no key, the file's first word.
std::optional<Index> figure(const std::filesystem::path& file, const std::string& key = "") {
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  for (std::string word; word != key && stream >> word;) {
  }
  Index number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

Index available_memory() {
  const std::optional<Index> free = figure("/proc/meminfo", "MemAvailable:");
  if (!free) return std::numeric_limits<Index>::max();
  const Index swap = 1024 * figure("/proc/meminfo", "SwapFree:").value_or(0);
  Index least = 1024 * *free;

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = "/sys";
    for (const auto& part : std::filesystem::path("fs/cgroup/" + line.substr(4))) {
      group /= part;
      // The rest of what a group uses is mostly cached files, which give way.
      if (const std::optional<Index> limit = figure(group / "memory.max"))
        least = std::min(least, *limit - figure(group / "memory.stat", "anon").value_or(0));
    }
  }
  return std::max<Index>(least, 0) + swap;
}

}  // namespace halocart::detail
