#include <algorithm>

#include <halocart/io/checkpoint.hpp>

#include "geometry/staggering.hpp"
#include "io/field_data.hpp"
#include "io/header.hpp"

namespace halocart {
namespace detail {
namespace {

/// Opens a file on all ranks, or throws Error on all.
class ParallelFile {
 public:
  ParallelFile(const Path& path, unsigned access, MPI_Comm comm) : path_(path), comm_(comm) {
    collectively("open", [&] { file_ = h5::open_parallel(path, access, comm); });
  }

  [[nodiscard]] h5::Handle dataset(const std::string& name) const {
    h5::Handle opened;
    collectively("read", [&] { opened = h5::Handle(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)); });
    return opened;
  }
  [[nodiscard]] h5::Handle dataset_of(const AnyField& field) const {
    return dataset("/fields/" + field.name());
  }

  void sync_and_close() {
    collectively("write", [&] { h5::check(H5Fflush(file_, H5F_SCOPE_GLOBAL)); });
    collectively("write", [&] { file_.close(); });
  }

 private:
  void collectively(const char* action, FunctionRef<void()> call) const {
    try {
      agree(comm_, call);
    } catch (const Error& error) {
      fail("cannot ", action, " ", quoted(path_), " in parallel: ", error.what());
    }
  }

  Path path_;
  MPI_Comm comm_;
  h5::Handle file_;
};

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

FileInfo describe(const Geometry& geometry, const FieldList& fields, const Metadata& metadata) {
  FileInfo file{metadata, "checkpoint", geometry.cells(), {}, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    file.periodic[axis] = geometry.axes[axis].periodic();
    file.faces[axis] = geometry.axes[axis].faces();
  }
  for (const AnyField& field : fields) {
    file.fields.push_back({field.name(), field.type(), field.location(), field.components(),
                           checksum_in_memory(state_of(field))});
  }
  std::ranges::sort(file.fields, {}, &FieldInfo::name);
  return file;
}

const FieldInfo& entry_of(const FileInfo& file, const AnyField& field, const Path& path) {
  const auto found = std::ranges::find(file.fields, field.name(), &FieldInfo::name);
  if (found != file.fields.end()) return *found;
  std::string names;
  for (const FieldInfo& other : file.fields)
    names += text(names.empty() ? "'" : ", '", other.name, "'");
  fail(quoted(path), " has no field '", field.name(), "', only ", names);
}

void require_same_grid(const FileInfo& file, const Geometry& geometry, const Path& path) {
  const auto differ = [&](const auto&... how) {
    fail(quoted(path), " is for another grid: ", how...);
  };
  if (file.cells != geometry.cells()) {
    differ("it has ", size_text(file.cells), " cells, and this one ", size_text(geometry.cells()));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = geometry.axes[axis];
    if (file.periodic[axis] != along.periodic()) {
      differ(
          "its ", axis_names[axis], " axis is ",
          along.periodic() ? "not periodic, and this one's is" : "periodic, and this one's is not");
    }
    for (Index i = 0; i <= along.cells(); ++i) {
      // Faces from a formula may differ in their last bits between machines.
      const double stored = file.faces[axis][i];
      if (std::abs(stored - along.face(i)) <= along.tolerance(std::min(i, along.cells() - 1)))
        continue;
      differ("its face ", i, " along ", axis_names[axis], " is at ", stored, ", and this one's at ",
             along.face(i));
    }
  }
}

void require_same_kind(const FieldInfo& stored, const AnyField& field, const Path& path) {
  const auto kind = [](int components, ValueType type, Location location) {
    return text(components, " x ", info(type).name, " at location ", name_of(location));
  };
  const std::string there = kind(stored.components, stored.type, stored.location);
  const std::string here = kind(field.components(), field.type(), field.location());
  if (there != here)
    fail("field '", field.name(), "' is ", there, " in ", quoted(path), ", but ", here, " here");
}

/// Checks that the file is sound and suits the fields. Only rank 0 gets its header.
FileInfo verify(const Path& path, const GridState& grid, const FieldList& fields) {
  FileInfo header;
  std::vector<std::uint64_t> checksums;
  on_root(grid.graph, [&] {
    header = read_header(path);
    require_same_grid(header, grid.geometry, path);
    for (const AnyField& field : fields) {
      const FieldInfo& stored = entry_of(header, field, path);
      require_same_kind(stored, field, path);
      checksums.push_back(stored.checksum);
    }
  });
  broadcast(grid.graph, checksums);
  const ParallelFile file(path, H5F_ACC_RDONLY, grid.graph);
  auto expected = checksums.begin();
  for (const AnyField& field : fields) {
    if (checksum_in_file(state_of(field), file.dataset_of(field)) == *expected++) continue;
    fail(quoted(path), " is damaged: the values of field '", field.name(),
         "' do not match their checksum");
  }
  return header;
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

void require_dataset_for(const AnyField& field, const Path& path, const std::string& name) {
  require_readable(path);
  const auto shape_text = [](const h5::Dimensions& shape) {
    std::string joined;
    for (const hsize_t extent : shape) joined += text(joined.empty() ? "" : ", ", extent);
    return text("(", joined, ")");
  };
  try {
    const h5::Handle file = h5::open_file(path, H5F_ACC_RDONLY);
    const h5::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const h5::Dimensions shape = h5::dimensions_of(dataset);
    const h5::Dimensions needed = dataset_shape(field.domain().extents(), field.components());
    if (shape != needed) {
      fail("it has the shape ", shape_text(shape), ", but field '", field.name(), "' needs ",
           shape_text(needed), ", with z first");
    }
    // One value shows whether HDF5 can convert the type and undo the filters.
    const h5::Handle first(H5Dget_space(dataset));
    h5::check(H5Sselect_elements(first, H5S_SELECT_SET, 1, h5::Dimensions(shape.size()).data()));
    std::array<double, 2> value{};
    h5::check(H5Dread(dataset, h5::type_of(field.type()), h5::space_of({1}), first, H5P_DEFAULT,
                      value.data()));
  } catch (const Error& error) {
    fail("cannot read dataset '", name, "' of ", quoted(path), ": ", error.what());
  }
}

}  // namespace
}  // namespace detail

void write_checkpoint(const std::filesystem::path& path, const FieldList& fields,
                      const Metadata& metadata) {
  const detail::GridState& grid = detail::agreed_grid("write_checkpoint", path, fields);
  const detail::h5::Quiet quiet;
  const FileInfo header = detail::describe(grid.geometry, fields, metadata);
  const detail::Path partial = path.string() + ".partial";
  try {
    detail::on_root(grid.graph, [&] {
      detail::make_directories(path.parent_path());
      detail::write_header(partial, header);
    });
    detail::ParallelFile file(partial, H5F_ACC_RDWR, grid.graph);
    for (const AnyField& field : fields)
      detail::write_values(detail::state_of(field), file.dataset_of(field));
    file.sync_and_close();
    // On a full disk, Open MPI's I/O layer reports success for all of the above.
    detail::verify(partial, grid, fields);
    detail::on_root(grid.graph, [&] { detail::replace_durably(partial, path); });
  } catch (const Error&) {
    std::error_code ignored;
    if (grid.rank == 0) std::filesystem::remove(partial, ignored);
    throw;
  }
}

Metadata read_checkpoint(const std::filesystem::path& path, const FieldList& fields) {
  const detail::GridState& grid = detail::agreed_grid("read_checkpoint", path, fields);
  const detail::h5::Quiet quiet;
  const FileInfo header = detail::verify(path, grid, fields);
  const detail::ParallelFile file(path, H5F_ACC_RDONLY, grid.graph);
  for (const AnyField& field : fields)
    detail::read_values(detail::state_of(field), file.dataset_of(field));
  return detail::from_root(grid.graph, header);
}

FileInfo read_metadata(const std::filesystem::path& path) {
  const detail::h5::Quiet quiet;
  return detail::read_header(path);
}

void read_dataset(const std::filesystem::path& path, const std::string& dataset,
                  const AnyField& field) {
  MPI_Comm comm = detail::state_of(field.grid()).graph;
  detail::require_same_call(comm, "read_dataset",
                            detail::checksum_of(path.string(), dataset, field.name()));
  const detail::h5::Quiet quiet;
  detail::on_root(comm, [&] { detail::require_dataset_for(field, path, dataset); });
  const detail::ParallelFile file(path, H5F_ACC_RDONLY, comm);
  detail::read_values(detail::state_of(field), file.dataset(dataset));
}

}  // namespace halocart
