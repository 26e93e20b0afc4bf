#include "io/replacing.hpp"

#include <algorithm>
#include <optional>

#include "io/header.hpp"
#include "io/stored_checksum.hpp"
#include "io/stored_file.hpp"

namespace halocart::detail {
namespace {

/// The field's numbers that are not finite, if the file is sound and has that field.
std::optional<Index> non_finite_in(const Path& path, const GridState& grid,
                                   const std::string& name) {
  try {
    std::optional<StoredFile> file;
    const FieldInfo* field = nullptr;
    agree(grid.graph, [&] { field = &file.emplace(path).field(name); });
    return file.value().verify(grid.graph, *field);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether all that the older file holds is in the newer one too.
bool is_repeated(const FileInfo& older, const FileInfo& newer) {
  return older.time == newer.time && std::ranges::all_of(older.fields, [&](const FieldInfo& field) {
           const auto found = std::ranges::find(newer.fields, field.name, &FieldInfo::name);
           return found != newer.fields.end() && found->checksum == field.checksum;
         });
}

}  // namespace

void protect_checkpoint(const GridState& grid, const WrittenFile& written) {
  const Path& path = written.path;
  for (std::size_t n = 0; n < written.non_finite.size(); ++n) {
    const Index now = written.non_finite[n];
    if (now == 0) continue;
    const std::string& name = written.info.fields[n].name;
    const std::optional<Index> before = non_finite_in(path, grid, name);
    if (!before || now <= *before) continue;
    fail("field '", name, "' has ", now, " numbers that are NaN or infinite, where ", quoted(path),
         " has ", *before,
         ", so that checkpoint was kept; write this state to another path, or in C++ pass the "
         "option "
         "allow_non_finite if such numbers are meant");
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
         ", and would be lost; give each snapshot a step of its own, as in {.step = n, .time = t}, "
         "and write all its fields in one call. If it is from an earlier run, delete it");
  });
}

}  // namespace halocart::detail
