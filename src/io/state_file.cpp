#include "io/state_file.hpp"

#include <algorithm>

#include "io/header.hpp"
#include "io/parallel_file.hpp"
#include "io/stored_checksum.hpp"
#include "io/wall_data.hpp"

namespace halocart::detail {
namespace {

FileInfo describe(const Geometry& geometry, const WriteJob& job) {
  FileInfo file{job.metadata, job.kind, geometry.cells(), {}, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    file.periodic[axis] = geometry.axes[axis].periodic();
    file.faces[axis] = geometry.axes[axis].faces();
  }
  for (const Extract& extract : job.extracts) file.fields.push_back(extract.stored);
  for (const SortedParticles& set : job.particles) file.particles.push_back(set.stored);
  return file;
}

WriteJob sorted(WriteJob job) {
  std::ranges::sort(job.extracts, {}, [](const Extract& extract) { return extract.stored.name; });
  std::ranges::sort(job.particles, {}, [](const SortedParticles& set) { return set.stored.name; });
  return job;
}

/// The walls of all extracts. Throws Error unless the ranks agree on all that is not a field's
/// value.
std::vector<StoredWall> agreed_walls(const GridState& grid, const Path& path,
                                     const Metadata& metadata,
                                     const std::vector<Extract>& extracts) {
  if (!same_on_all_ranks(grid.graph, checksum_of_metadata(metadata))) {
    fail("the step, the time or the user data for ", quoted(path),
         " differ between the ranks, and a file keeps only one version; pass the same on every "
         "rank, and gather what each has of its own into a list");
  }
  std::vector<StoredWall> walls;
  Checksum layout;
  for (const Extract& extract : extracts) {
    for (StoredWall& wall : walls_to_store(extract)) {
      layout.add(wall.values.name, wall.values.count);
      for (const auto& [kind, rate] : wall.prescribed) layout.add(kind, rate);
      walls.push_back(std::move(wall));
    }
  }
  require_same_call(grid.graph, "set_boundary", layout.value());
  return walls;
}

}  // namespace

void finish_file_in_flight(GridState& grid) {
  // A copy, since it clears the original.
  if (const std::function<void()> finish = grid.workspace<FileInFlight>().finish) finish();
}

Grid agreed_grid(const char* call, const Path& path, const StateList& state) {
  const auto& [fields, particles] = state;
  if (!fields.empty() || particles.empty()) common_grid(call, fields);
  Grid handle = fields.empty() ? particles.front().grid() : fields.front().grid();
  GridState& grid = state_of(handle);
  Checksum arguments;
  arguments.add(path.string());
  for (const AnyField& field : fields) arguments.add(field.name());
  for (const AnyParticles& set : particles) arguments.add(set.name());
  require_same_call(grid.graph, call, arguments.value());
  for (const AnyParticles& set : particles) {
    if (set.grid() != handle)
      fail(call, " needs all on one grid, but particles '", set.name(), "' are on another");
    if (std::ranges::count(particles, set.name(), &AnyParticles::name) > 1)
      fail(call, ": two sets of particles are named '", set.name(),
           "'; a file tells them apart by name");
  }
  for (const AnyField& field : fields) {
    const std::string& name = field.name();
    if (name == "." || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
      fail(call, ": HDF5 cannot hold a field named '", name, "'; use no slash, and not '.' alone");
    }
    if (std::ranges::count(fields, name, &AnyField::name) > 1) {
      fail(call, ": two fields are named '", name, "'; a file tells them apart by name");
    }
  }
  finish_file_in_flight(grid);
  return handle;
}

StateDraft::StateDraft(WriteJob given)
    : job(sorted(std::move(given))),
      grid(state_of(job.grid)),
      header(describe(grid.geometry, job)),
      walls(agreed_walls(grid, job.path, job.metadata, job.extracts)),
      draft_(grid.graph, job.path, [&](const Path& partial) {
        const h5::Quiet quiet;
        validate_hints(job.hints);
        if (!job.hints.empty()) create_with_hints(partial, job.hints);
        write_header(partial, header, walls);
      }) {}

void StateDraft::write_now() {
  const ProfiledRegion region("halocart write");
  const h5::Quiet quiet;
  ParallelFile file(path(), H5F_ACC_RDWR, grid.graph, job.hints);
  for (std::size_t n = 0; n < job.extracts.size(); ++n) {
    FieldInfo& field = header.fields[n];
    field.checksum = write_values(job.extracts[n], file.field(field.name), path());
    for (StoredWall& wall : walls) {
      if (wall.field != field.name) continue;
      wall.values.checksum =
          write_wall(job.extracts[n], wall, file.field(wall.values.name), path());
    }
  }
  for (std::size_t n = 0; n < job.particles.size(); ++n) {
    for (std::size_t c = 0; FieldInfo & column : header.particles[n].columns)
      column.checksum = job.particles[n].write(grid, c++, file.field(column.name), path());
  }
  file.sync_and_close();
  seal();
  commit(read_back());
}

void StateDraft::seal() const {
  const h5::Quiet quiet;
  on_root(grid.graph, [&] {
    seal_header(path(), header, walls);
    sync_to_disk(path());
    try {
      read_header(path());
    } catch (const DamagedFile& error) {
      fail_reading_back(error.what());
    }
  });
}

/// On a full disk, Open MPI's I/O layer reports success for every write.
NonFinite StateDraft::read_back() const {
  try {
    const ParallelFile file(path(), H5F_ACC_RDONLY, grid.graph, job.hints);
    const auto verify = [&](const FieldInfo& dataset) {
      return verify_values(grid.graph, path(), file.field(dataset.name), dataset,
                           grid.thresholds.piece_bytes);
    };
    NonFinite non_finite;
    for (const FieldInfo& dataset : datasets_of(header)) non_finite[dataset.name] = verify(dataset);
    for (const StoredWall& wall : walls) verify(wall.values);
    return non_finite;
  } catch (const DamagedFile& error) {
    fail_reading_back(error.what());
  }
}

void StateDraft::commit(const NonFinite& non_finite) const {
  const h5::Quiet quiet;
  const WrittenFile written{job.path, header, non_finite};
  job.approve(written);
  on_root(grid.graph, [&] {
    replace_durably(path(), job.path);
    remove_partial(path().parent_path());  // before any rank returns
  });
  job.afterwards(written);
}

void fail_reading_back(std::string_view reason) {
  fail("a file did not read back as it was written; is the disk or the quota full? ", reason);
}

}  // namespace halocart::detail
