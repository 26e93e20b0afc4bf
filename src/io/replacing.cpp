#include "io/replacing.hpp"

#include <algorithm>
#include <optional>

#include "io/header.hpp"
#include "io/stored_checksum.hpp"
#include "io/stored_file.hpp"

namespace halocart::detail {
namespace {

/// The numbers that are not finite in a field, or a column of particles, if the file is sound.
/// Where it lacks that name, as after a swap of handles, it is the most among those that would be
/// lost.
std::optional<Index> non_finite_in(const WrittenFile& written, const GridState& grid,
                                   const std::string& name) {
  try {
    std::optional<StoredFile> file;
    agree(grid.graph, [&] { file.emplace(written.path); });
    const std::vector<FieldInfo> older = datasets_of(file.value().info());
    const std::vector<FieldInfo> newer = datasets_of(written.info);
    const auto same = std::ranges::find(older, name, &FieldInfo::name);
    if (same != older.end()) return file.value().verify(grid.graph, *same);
    std::optional<Index> most;
    for (const FieldInfo& dataset : older) {
      if (std::ranges::count(newer, dataset.name, &FieldInfo::name) == 0)
        most = std::max(most.value_or(0), file.value().verify(grid.graph, dataset));
    }
    return most;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether all that the older file holds is in the newer one too.
bool is_repeated(const FileInfo& older, const FileInfo& newer) {
  const std::vector<FieldInfo> datasets = datasets_of(newer);
  return older.time == newer.time &&
         std::ranges::all_of(datasets_of(older), [&](const FieldInfo& old) {
           const auto found = std::ranges::find(datasets, old.name, &FieldInfo::name);
           return found != datasets.end() && found->checksum == old.checksum;
         });
}

}  // namespace

void protect_checkpoint(const GridState& grid, const WrittenFile& written) {
  const Path& path = written.path;
  for (const auto& [name, now] : written.non_finite) {
    if (now == 0) continue;
    const std::optional<Index> before = non_finite_in(written, grid, name);
    if (!before || now <= *before) continue;
    fail(
        name.starts_with('/') ? "'" : "field '", name, "' has ", now,
        " numbers that are NaN or infinite, where ", quoted(path), " has ", *before,
        ", so that checkpoint was kept; write this state to another path, or in C++ or Python pass "
        "the option allow_non_finite if such numbers are meant");
  }
}

void protect_snapshot(const GridState& grid, const WrittenFile& written, bool again) {
  const Path& path = written.path;
  const FileInfo& newer = written.info;
  if (!again && newer.step != 0) return;
  on_root(grid.graph, [&] {
    FileInfo older;
    try {
      older = read_header(path);
    } catch (const Error&) {
      return;  // there is nothing to lose
    }
    // A new run may start over, but not at a later time.
    if (again ? is_repeated(older, newer) : newer.time <= older.time) return;
    fail(quoted(path), " already holds step ", newer.step, ", at time ", older.time,
         ", and would be lost; give each snapshot a step of its own, "
         "and write all its fields in one call. If it is from an earlier run, delete it");
  });
}

}  // namespace halocart::detail
