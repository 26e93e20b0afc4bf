#include "io/state_file.hpp"

#include <algorithm>

#include "io/header.hpp"
#include "io/parallel_file.hpp"
#include "io/shared_directory.hpp"
#include "io/stored_checksum.hpp"
#include "io/wall_data.hpp"

namespace halocart::detail {
namespace {

FileInfo describe(const Geometry& geometry, const char* kind, const Metadata& metadata,
                  const std::vector<Extract>& extracts) {
  FileInfo file{metadata, kind, geometry.cells(), {}, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    file.periodic[axis] = geometry.axes[axis].periodic();
    file.faces[axis] = geometry.axes[axis].faces();
  }
  for (const Extract& extract : extracts) file.fields.push_back(extract.stored);
  return file;
}

/// On a full disk, Open MPI's I/O layer reports success for every write.
WrittenFile read_back(const Path& path, const GridState& grid, const FileInfo& header,
                      const std::vector<StoredWall>& walls, const Hints& hints) {
  try {
    agree_on_damage(grid.graph, [&] {
      if (grid.rank == 0) read_header(path);
    });
    const ParallelFile file(path, H5F_ACC_RDONLY, grid.graph, hints);
    const auto verify = [&](const FieldInfo& dataset) {
      return verify_values(grid.graph, path, file.field(dataset.name), dataset,
                           grid.thresholds.piece_bytes);
    };
    WrittenFile written{header, {}};
    for (const FieldInfo& field : header.fields) written.non_finite.push_back(verify(field));
    for (const StoredWall& wall : walls) verify(wall.values);
    return written;
  } catch (const DamagedFile& error) {
    fail("a file did not read back as it was written; is the disk or the quota full? ",
         error.what());
  }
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

const GridState& agreed_grid(const char* call, const Path& path, const FieldList& fields) {
  const GridState& grid = common_grid(call, fields);
  Checksum arguments;
  arguments.add(path.string());
  for (const AnyField& field : fields) arguments.add(field.name());
  require_same_call(grid.graph, call, arguments.value());
  for (const AnyField& field : fields) {
    const std::string& name = field.name();
    if (name == "." || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
      fail(call, ": HDF5 cannot hold a field named '", name, "'; use no slash, and not '.' alone");
    }
    if (std::ranges::count(fields, name, &AnyField::name) > 1) {
      fail(call, ": two fields are named '", name, "'; a file tells them apart by name");
    }
  }
  return grid;
}

FileInfo write_state(const Path& path, const GridState& grid, const char* kind,
                     const Metadata& metadata, std::vector<Extract> extracts, const Hints& hints,
                     FunctionRef<void(const WrittenFile&)> approve) {
  const ProfiledRegion region("halocart write");
  const h5::Quiet quiet;
  std::ranges::sort(extracts, {}, [](const Extract& extract) { return extract.stored.name; });
  FileInfo header = describe(grid.geometry, kind, metadata, extracts);
  std::vector<StoredWall> walls = agreed_walls(grid, path, metadata, extracts);
  const SharedDraft draft(grid.graph, path, [&](const Path& partial) {
    validate_hints(hints);
    if (!hints.empty()) create_with_hints(partial, hints);
    write_header(partial, header, walls);
  });
  const Path& partial = draft.path();
  ParallelFile file(partial, H5F_ACC_RDWR, grid.graph, hints);
  for (std::size_t n = 0; n < extracts.size(); ++n) {
    FieldInfo& field = header.fields[n];
    field.checksum = write_values(extracts[n], file.field(field.name), partial);
    for (StoredWall& wall : walls) {
      if (wall.field != field.name) continue;
      wall.values.checksum = write_wall(extracts[n], wall, file.field(wall.values.name), partial);
    }
  }
  file.sync_and_close();
  on_root(grid.graph, [&] {
    seal_header(partial, header, walls);
    sync_to_disk(partial);
  });
  approve(read_back(partial, grid, header, walls, hints));
  on_root(grid.graph, [&] {
    replace_durably(partial, path);
    remove_partial(partial.parent_path());  // before any rank returns
  });
  return header;
}

}  // namespace halocart::detail
