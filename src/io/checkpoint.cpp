#include <algorithm>

#include <halocart/io/checkpoint.hpp>

#include "geometry/axis_remap.hpp"
#include "geometry/staggering.hpp"
#include "io/field_data.hpp"
#include "io/fitting.hpp"
#include "io/header.hpp"
#include "io/parallel_file.hpp"
#include "io/resampled.hpp"
#include "io/state_file.hpp"
#include "io/stored_checksum.hpp"
#include "io/stored_file.hpp"

namespace halocart {
namespace detail {
namespace {

void require_same_kind(const FieldInfo& stored, const AnyField& field, const Path& path) {
  const auto kind = [](int components, ValueType type, Location location) {
    return text(components, " x ", info(type).name, " at location ", name_of(location));
  };
  const std::string there = kind(stored.components, stored.type, stored.location);
  const std::string here = kind(field.components(), field.type(), field.location());
  if (there != here)
    fail("field '", field.name(), "' is ", there, " in ", quoted(path), ", but ", here, " here");
  const std::vector<std::string>& names = field.component_names();
  if (!names.empty() && !stored.component_names.empty() && names != stored.component_names) {
    fail("field '", field.name(), "' has the components ", quoted_list(stored.component_names),
         " in ", quoted(path), ", but ", quoted_list(names), " here");
  }
}

Metadata from_root(MPI_Comm comm, const Metadata& roots) {
  Metadata metadata{roots.step, roots.time};
  broadcast(comm, metadata.step);
  broadcast(comm, metadata.time);
  std::size_t count = roots.user.size();
  broadcast(comm, count);
  const std::array<UserValue, 5> blanks{std::int64_t{}, 0.0, "", std::vector<std::int64_t>(),
                                        std::vector<double>()};
  auto next = roots.user.begin();
  for (std::size_t n = 0; n < count; ++n) {
    std::pair<std::string, UserValue> entry;
    if (next != roots.user.end()) entry = *next++;
    std::size_t kind = entry.second.index();
    broadcast(comm, entry.first);
    broadcast(comm, kind);
    if (kind != entry.second.index()) entry.second = blanks.at(kind);
    std::visit([&](auto& held) { broadcast(comm, held); }, entry.second);
    metadata.user.insert(std::move(entry));
  }
  return metadata;
}

/// Throws DamagedFile on all ranks, or else Error.
StoredFile opened_by_all(MPI_Comm comm, const Path& path) {
  std::optional<StoredFile> file;
  agree_on_damage(comm, [&] { file.emplace(path); });
  return file.value();
}

/// Checks all sets before it replaces any.
void read_sets(MPI_Comm comm, const Path& path, const std::vector<AnyParticles>& sets) {
  if (sets.empty()) return;
  const StoredFile file = opened_by_all(comm, path);
  if (const auto difference =
          other_domain(axes_of(file.info()), state_of(sets.front().grid()).geometry.axes))
    fail(quoted(path), " is for another domain: ", *difference);
  std::vector<const ParticlesInfo*> stored(sets.size());
  for (std::size_t n = 0; n < sets.size(); ++n) stored[n] = &verified_particles(file, sets[n]);
  std::vector<ParticleState> loaded;
  loaded.reserve(sets.size());
  for (std::size_t n = 0; n < sets.size(); ++n)
    loaded.push_back(load_particles(file, *stored[n], sets[n]));
  for (std::size_t n = 0; n < sets.size(); ++n) take_particles(state_of(sets[n]), loaded[n]);
}

Metadata read_resampled_checkpoint(MPI_Comm comm, const Path& path, const StateList& all) {
  const std::vector<AnyField>& fields = all.fields;
  const StoredFile file = opened_by_all(comm, path);
  for (const AnyField& field : fields) {
    require_same_kind(file.field(field.name()), field, path);
    require_resampleable(file.info(), file.field(field.name()), state_of(field), path);
  }
  for (const AnyField& field : fields) file.verify(comm, file.field(field.name()));
  read_sets(comm, path, all.particles);
  for (const AnyField& field : fields) {
    FieldState& state = state_of(field);
    h5::Handle dataset;
    agree(comm,
          [&] { dataset = h5::open_field(h5::open_file(path, H5F_ACC_RDONLY), field.name()); });
    const DatasetAxes order(dataset, state, field.components(), {.resample = true});
    read_resampled(state, all_components, {dataset, order, axes_of(file.info())});
    after_overwrite(state);
    if (state.wrapped) exchange_halos(field);
  }
  return static_cast<const Metadata&>(file.info());
}

}  // namespace

WriteJob checkpoint_job(const Path& path, const StateList& state, const Metadata& metadata,
                        const FileOptions& options) {
  WriteJob job{agreed_grid("write_checkpoint", path, state),
               path,
               checkpoint_kind,
               metadata,
               {},
               {},
               options.hints};
  GridState& grid = state_of(job.grid);
  for (const auto& [log, flush] : grid.workspace<OpenLogs>().flushes) flush();
  for (const AnyField& field : state.fields) job.extracts.push_back(whole_of(field));
  for (const AnyParticles& set : state.particles) job.particles.emplace_back(set);
  if (!options.allow_non_finite)
    job.approve = [&grid](const WrittenFile& written) { protect_checkpoint(grid, written); };
  return job;
}

FieldOptions stored_options(const Grid& grid, const Path& path, const std::string& name) {
  finish_file_in_flight(state_of(grid));
  const StoredFile file = opened_by_all(state_of(grid).graph, path);
  const FieldInfo& stored = file.field(name);
  return {.location = stored.location,
          .components = stored.components,
          .component_names = stored.component_names};
}

}  // namespace detail

Grid read_grid(MPI_Comm comm, const std::filesystem::path& path, const std::array<int, 3>& ranks) {
  const FileInfo file = detail::opened_by_all(comm, path).info();
  return {comm,
          {.cells = file.cells,
           .periodic = file.periodic,
           .ranks = ranks,
           .x = file.faces[0],
           .y = file.faces[1],
           .z = file.faces[2]}};
}

void write_checkpoint(const std::filesystem::path& path, const StateList& state,
                      const Metadata& metadata, const FileOptions& options) {
  detail::StateDraft(detail::checkpoint_job(path, state, metadata, options)).write_now();
}

Metadata read_checkpoint(const std::filesystem::path& path, const StateList& state,
                         const FileOptions& options) {
  const detail::GridState& grid =
      detail::state_of(detail::agreed_grid("read_checkpoint", path, state));
  const std::vector<AnyField>& fields = state.fields;
  for (const AnyField& field : fields)
    detail::require_writable("read_checkpoint", detail::state_of(field));
  const detail::h5::Quiet quiet;
  const detail::ProfiledRegion region("halocart read");
  detail::require_same_call(grid.graph, "read_checkpoint", detail::checksum_of(options.resample));
  if (options.resample) return detail::read_resampled_checkpoint(grid.graph, path, state);
  FileInfo header;
  std::vector<std::uint64_t> checksums;
  detail::agree_on_damage(grid.graph, [&] {
    if (grid.rank != 0) return;
    const detail::StoredFile stored_file(path);
    header = stored_file.info();
    detail::require_same_grid(header, grid.geometry, path);
    for (const AnyField& field : fields) {
      const FieldInfo& stored = detail::field_named(header, field.name(), path);
      detail::require_same_kind(stored, field, path);
      detail::require_whole(header, stored, path);
      stored_file.verify_walls(MPI_COMM_SELF, stored);
      checksums.push_back(stored.checksum);
    }
  });
  detail::broadcast(grid.graph, checksums);
  const detail::ParallelFile file(path, H5F_ACC_RDONLY, grid.graph, options.hints);
  auto checksum = checksums.begin();
  for (const AnyField& field : fields) {
    FieldInfo expected = detail::whole_of(field).stored;
    expected.checksum = *checksum++;
    detail::verify_values(grid.graph, path, file.field(field.name()), expected,
                          grid.thresholds.piece_bytes);
  }
  detail::read_sets(grid.graph, path, state.particles);
  for (const AnyField& field : fields) {
    detail::read_values(detail::state_of(field), file.field(field.name()));
    // The code that owns the array may read its ghosts without asking.
    if (detail::state_of(field).wrapped) exchange_halos(field);
  }
  return detail::from_root(grid.graph, header);
}

FileInfo read_metadata(const std::filesystem::path& path) {
  const detail::h5::Quiet quiet;
  return detail::read_header(path);
}

}  // namespace halocart
