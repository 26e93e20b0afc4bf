#include <algorithm>

#include "base/boxes.hpp"
#include "base/plain_text.hpp"
#include "geometry/staggering.hpp"
#include "geometry/weights.hpp"
#include "io/header.hpp"
#include "io/series.hpp"
#include "io/snapshot_content.hpp"
#include "io/snapshot_index.hpp"
#include "io/state_file.hpp"

namespace halocart {
namespace detail {
namespace {

void select_values(Extract& extract, const SnapshotOptions& options) {
  FieldInfo& stored = extract.stored;
  const std::array cuts{options.slice.x, options.slice.y, options.slice.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (options.stride[axis] < 1)
      fail("a snapshot's stride must be 1 or more on each axis, but is ", options.stride);
    if (cuts[axis]) {
      stored.first[axis] = layer_nearest(extract.field->grid.geometry.axes[axis], axis,
                                         on_faces(stored.location, axis), *cuts[axis]);
      stored.count[axis] = 1;
    } else {
      stored.stride[axis] = std::min(options.stride[axis], stored.count[axis]);
      stored.count[axis] = ceil_div(stored.count[axis], stored.stride[axis]);
    }
  }
}

/// XDMF ends a file's name at a colon and trims blanks.
void require_indexable(const std::string& name) {
  if (const auto flaw = flaw_of_name(name))
    fail("the name of field '", printable(name), "' ", *flaw);
  if (name.find(':') != std::string::npos || name.ends_with(' ')) {
    fail("an XDMF index cannot refer to a field named '", name,
         "'; use no colon, and no blank at the end");
  }
}

/// The fields and components that `only` names, or else all fields.
std::vector<Extract> chosen_extracts(const FieldList& fields,
                                     const std::vector<std::string>& only) {
  std::vector<Extract> all;
  for (const AnyField& field : fields) all.push_back(whole_of(field));
  if (only.empty()) return all;
  const std::vector<FieldInfo> infos = infos_of(fields);
  std::vector<Extract> chosen;
  for (const std::string& name : only) {
    const Choice choice = choose("the snapshot", infos, name);
    Extract extract = all[choice.field];
    if (choice.component != all_components) {
      extract.component = choice.component;
      extract.stored.name = label_of(extract.stored, choice.component);
      extract.stored.components = 1;
      extract.stored.component_names.clear();
    }
    const auto is_same = [&](const Extract& other) {
      return other.stored.name == extract.stored.name;
    };
    if (std::ranges::none_of(chosen, is_same)) chosen.push_back(extract);
  }
  return chosen;
}

}  // namespace

std::vector<Extract> snapshot_content(const FieldList& fields, const SnapshotOptions& options) {
  std::vector<Extract> extracts;
  for (Extract& extract : chosen_extracts(fields, options.only)) {
    const std::string name = extract.stored.name;
    require_indexable(name);
    select_values(extract, options);
    ValueType& type = extract.stored.type;
    const bool is_complex = info(type).scalars == 2;
    if (is_complex) type = type == ValueType::complex64 ? ValueType::float32 : ValueType::float64;
    if (options.single_precision && type == ValueType::float64) type = ValueType::float32;
    if (!is_complex) {
      extracts.push_back(extract);
      continue;
    }
    for (const char* suffix : {".re", ".im"}) {  // XDMF has no compound types
      extract.stored.name = name + suffix;
      if (std::ranges::count(fields, extract.stored.name, &AnyField::name) > 0)
        fail("a snapshot would have two fields named '", extract.stored.name, "'");
      extracts.push_back(extract);
      ++extract.part;
    }
  }
  return extracts;
}

/// What a series remembers of the files that it has written.
struct SnapshotSeries {
  /// A relative directory is another one once the program has changed its own.
  SnapshotIndex& index_beside(const Path& snapshot) {
    const Path directory = std::filesystem::absolute(snapshot).parent_path();
    if (!index || index->path().parent_path() != directory) return index.emplace(directory);
    return *index;
  }

  std::optional<SnapshotIndex> index;
  std::optional<std::int64_t> last_step;
};

}  // namespace detail

Snapshots::Snapshots(std::filesystem::path directory, SnapshotOptions options)
    : directory_(std::move(directory)),
      options_(std::move(options)),
      series_(std::make_shared<detail::SnapshotSeries>()) {}

std::filesystem::path Snapshots::write(const StateList& state, const Metadata& metadata) {
  detail::StateDraft draft(job(state, metadata));
  draft.write_now();
  return draft.job.path;
}

detail::WriteJob Snapshots::job(const StateList& state, const Metadata& metadata) const {
  const detail::Path path =
      directory_ / detail::numbered_name(detail::snapshot_kind, metadata.step);
  const Grid handle = detail::agreed_grid("Snapshots::write", path, state);
  const detail::GridState& grid = detail::state_of(handle);
  if (metadata.step < 0)
    detail::fail("a snapshot's step must be 0 or more, but is ", metadata.step);
  std::vector<detail::Extract> extracts;
  agree(grid.graph, [&] { extracts = detail::snapshot_content(state.fields, options_); });
  detail::Checksum choice;
  for (const auto& [field, stored, part, component] : extracts)
    choice.add(stored.name, stored.type, stored.count, stored.first, stored.stride);
  detail::require_same_call(grid.graph, "Snapshots::write", choice.value());

  const auto approve = [&grid, again = series_->last_step ==
                                       metadata.step](const detail::WrittenFile& written) {
    detail::protect_snapshot(grid, written, again);
  };
  const auto list = [series = series_, &grid](const detail::WrittenFile& written) {
    series->last_step = written.info.step;
    on_root(grid.graph, [&] { series->index_beside(written.path).end_with(written.info); });
  };
  return {handle,         path,     detail::snapshot_kind,
          metadata,       extracts, {state.particles.begin(), state.particles.end()},
          options_.hints, approve,  list};
}

}  // namespace halocart
