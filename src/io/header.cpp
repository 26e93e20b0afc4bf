#include "io/header.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "base/value_info.hpp"
#include "geometry/grid_axis.hpp"
#include "geometry/staggering.hpp"
#include "io/particle_header.hpp"

namespace halocart::detail {
namespace {

using h5::check;
using h5::Handle;

constexpr std::int64_t newest_version = 2;
constexpr const char* format_name = "halocart";
constexpr const char* names_attribute = "component_names";
constexpr std::size_t name_bytes = max_component_name_bytes + 1;

template <class T>
hid_t native() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  return H5T_NATIVE_INT64;
}

template <class T>
void write_value(hid_t object, const std::string& name, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    h5::write_text(object, name, value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    h5::write_attribute(object, name, native<T>(), {}, &value);
  } else {
    h5::write_attribute(object, name, native<typename T::value_type>(),
                        h5::Dimensions{value.size()}, value.data());
  }
}

template <class T>
T read_number(hid_t object, const std::string& name) {
  T value{};
  h5::read_attribute(object, name, native<T>(), 1, &value);
  return value;
}

template <class T>
std::vector<T> read_list(hid_t object, const std::string& name, std::size_t count) {
  std::vector<T> values(count);
  h5::read_attribute(object, name, native<T>(), count, values.data());
  return values;
}

/// The oldest that can hold it, so that older programs read all that they can.
std::int64_t version_for(const FileInfo& file) { return file.particles.empty() ? 1 : 2; }

void add_user_data(Checksum& sum, const UserData& user) {
  sum.add(user.size());
  for (const auto& [name, value] : user) {
    sum.add(name, value.index());
    std::visit([&](const auto& held) { sum.add(held); }, value);
  }
}

std::uint64_t metadata_checksum(const FileInfo& file) {
  Checksum sum;
  sum.add(version_for(file), file.kind, file.step, file.time, file.faces, file.periodic,
          file.fields.size());
  for (const FieldInfo& field : file.fields) {
    sum.add(field.name, std::string_view(info(field.type).name),
            std::string_view(name_of(field.location)), field.components, field.checksum);
    if (file.kind == snapshot_kind) sum.add(field.count, field.first, field.stride);
  }
  add_user_data(sum, file.user);
  for (const ParticlesInfo& set : file.particles) {
    sum.add(set.name, set.count, set.next_id, set.lost, set.columns.size());
    for (const FieldInfo& column : set.columns) sum.add(name_in_set(column), column.checksum);
  }
  return sum.value();
}

/// A little more than the file will have.
Index bytes_needed(const FileInfo& file, const std::vector<StoredWall>& walls) {
  constexpr Index structures = 4096;  // for each object
  Index bytes = 8 * (structures + file.cells[0] + file.cells[1] + file.cells[2]);
  const auto add_dataset = [&](const FieldInfo& field) {
    bytes += structures + Box{{}, field.count}.count() * field.components * info(field.type).bytes +
             field.components * Index{name_bytes};
  };
  for (const StoredWall& wall : walls) add_dataset(wall.values);
  for (const ParticlesInfo& set : file.particles) std::ranges::for_each(set.columns, add_dataset);
  for (const FieldInfo& field : file.fields) {
    add_dataset(field);
    if (file.kind == snapshot_kind)
      bytes += 8 * (field.count[0] + field.count[1] + field.count[2]) + structures;
  }
  for (const auto& [name, value] : file.user) {
    std::visit(
        [&](const auto& held) {
          if constexpr (requires { held.size(); }) bytes += 8 * std::ssize(held);
        },
        value);
    bytes += structures;
  }
  return bytes;
}

void write_reals(hid_t group, const char* name, const std::vector<double>& values) {
  const Handle dataset = h5::create_dataset(group, name, H5T_NATIVE_DOUBLE,
                                            h5::space_of({values.size()}), h5::unfilled());
  check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

std::vector<double> read_reals(hid_t file, const std::string& name) {
  const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  const h5::Dimensions shape = h5::dimensions_of(dataset);
  // A dataset that was never written can claim any size, however small its file.
  if (shape.size() != 1 || shape[0] > max_cells_per_axis + 1 || H5Dget_storage_size(dataset) == 0)
    fail(name, " is no list of coordinates");
  std::vector<double> values(shape[0]);
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

void write_component_names(hid_t dataset, const std::vector<std::string>& names) {
  if (names.empty()) return;
  std::string padded;
  for (const std::string& name : names) padded.append(name).append(name_bytes - name.size(), '\0');
  h5::write_attribute(dataset, names_attribute, h5::text_type(max_component_name_bytes),
                      {names.size()}, padded.data());
}

void read_component_names(hid_t dataset, FieldInfo& field) {
  if (check(H5Aexists(dataset, names_attribute)) == 0) return;
  std::string padded(field.components * name_bytes, '\0');
  h5::read_attribute(dataset, names_attribute, h5::text_type(max_component_name_bytes),
                     field.components, padded.data());
  for (int c = 0; c < field.components; ++c)
    field.component_names.emplace_back(&padded[c * name_bytes]);
  if (const auto flaw = flaw_of_component_names(field.component_names))
    fail("field '", field.name, "' ", *flaw);
}

void write_coordinates(hid_t root, const FileInfo& file) {
  const Handle locations = h5::create_group(root, "coordinates");
  for (const FieldInfo& field : file.fields) {
    if (check(H5Lexists(locations, name_of(field.location), H5P_DEFAULT)) > 0) continue;
    const Handle group = h5::create_group(locations, name_of(field.location));
    for (int axis = 0; axis < 3; ++axis)
      write_reals(group, axis_names[axis], coordinates_of(file, field, axis));
  }
}

void write_groups(hid_t root, const FileInfo& file) {
  const Handle grid = h5::create_group(root, "grid");
  write_value(grid, "periodic",
              std::vector<std::int64_t>(file.periodic.begin(), file.periodic.end()));
  for (int axis = 0; axis < 3; ++axis) write_reals(grid, axis_names[axis], file.faces[axis]);
  if (file.kind == snapshot_kind) write_coordinates(root, file);
  const Handle user = h5::create_group(root, "user");
  for (const auto& entry : file.user) {
    std::visit([&](const auto& held) { write_value(user, entry.first, held); }, entry.second);
  }
  const Handle fields = h5::create_group(root, "fields");
  for (const FieldInfo& field : file.fields) {
    const Handle space = h5::space_of(h5::field_shape(field.count, field.components));
    const Handle dataset =
        h5::create_dataset(fields, field.name, h5::type_of(field.type), space, h5::unfilled());
    h5::write_text(dataset, "location", name_of(field.location));
    write_value(dataset, "checksum", field.checksum);
    write_component_names(dataset, field.component_names);
    if (file.kind != snapshot_kind) continue;
    write_value(dataset, "first", field.first);
    write_value(dataset, "stride", field.stride);
  }
}

void read_grid(hid_t root, FileInfo& file) {
  const Handle grid(H5Gopen2(root, "grid", H5P_DEFAULT));
  const auto periodic = read_list<std::int64_t>(grid, "periodic", 3);
  for (int axis = 0; axis < 3; ++axis) {
    file.faces[axis] = read_reals(root, text("/grid/", axis_names[axis]));
    if (file.faces[axis].size() < 2) fail("its grid has no cells");
    file.cells[axis] = std::ssize(file.faces[axis]) - 1;
    file.periodic[axis] = periodic[axis] != 0;
  }
}

ValueType value_type_in(hid_t dataset, const std::string& name) {
  const Handle type(H5Tget_native_type(Handle(H5Dget_type(dataset)), H5T_DIR_ASCEND));
  for (std::size_t n = 0; n < value_infos.size(); ++n) {
    if (H5Tequal(type, h5::type_of(static_cast<ValueType>(n))) > 0)
      return static_cast<ValueType>(n);
  }
  fail("field '", name, "' has an unknown type");
}

/// Which of its values a snapshot holds of a field.
void read_selection(hid_t dataset, const FileInfo& file, FieldInfo& field) {
  const Index3 all = field.count;
  h5::read_attribute(dataset, "first", H5T_NATIVE_INT64, 3, field.first.data());
  h5::read_attribute(dataset, "stride", H5T_NATIVE_INT64, 3, field.stride.data());
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = text("/coordinates/", name_of(field.location), "/", axis_names[axis]);
    const std::vector<double> coordinates = read_reals(dataset, name);
    const Index first = field.first[axis];
    field.count[axis] = std::ssize(coordinates);
    if (first < 0 || first >= all[axis] || field.stride[axis] < 1 ||
        field.count[axis] - 1 > (all[axis] - 1 - first) / field.stride[axis] ||
        coordinates != coordinates_of(file, field, axis)) {
      fail(name, " does not match the grid");
    }
  }
}

FieldInfo read_field(hid_t fields, const std::string& name, const FileInfo& file) {
  const Handle dataset(H5Dopen2(fields, name.c_str(), H5P_DEFAULT));
  const auto* const location =
      std::ranges::find(location_names, h5::read_text(dataset, "location"));
  if (location == location_names.end()) fail("field '", name, "' has an unknown location");
  const h5::Dimensions shape = h5::dimensions_of(dataset);
  FieldInfo field{name, value_type_in(dataset, name),
                  static_cast<Location>(location - location_names.begin()),
                  shape.size() == 4 ? static_cast<int>(shape[3]) : 1,
                  read_number<std::uint64_t>(dataset, "checksum")};
  field.count = values_of(file, field.location);
  if (file.kind == snapshot_kind) read_selection(dataset, file, field);
  if (field.components > max_components ||
      shape != h5::field_shape(field.count, field.components)) {
    fail("field '", name, "' does not have the shape of the grid");
  }
  read_component_names(dataset, field);
  return field;
}

UserValue read_user_value(hid_t user, const std::string& name) {
  const Handle attribute(H5Aopen(user, name.c_str(), H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if (kind == H5T_STRING) return h5::read_text(user, name);
  const Handle space(H5Aget_space(attribute));
  if (H5Sget_simple_extent_type(space) == H5S_SCALAR) {
    if (kind == H5T_INTEGER) return read_number<std::int64_t>(user, name);
    return read_number<double>(user, name);
  }
  const auto count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space)));
  if (kind == H5T_INTEGER) return read_list<std::int64_t>(user, name, count);
  return read_list<double>(user, name, count);
}

FileInfo read_version(hid_t root, std::int64_t version) {
  FileInfo file;
  file.kind = h5::read_text(root, "kind");
  file.step = read_number<std::int64_t>(root, "step");
  file.time = read_number<double>(root, "time");
  read_grid(root, file);
  const Handle fields(H5Gopen2(root, "fields", H5P_DEFAULT));
  for (const std::string& name : h5::member_names(fields))
    file.fields.push_back(read_field(fields, name, file));
  const Handle user(H5Gopen2(root, "user", H5P_DEFAULT));
  for (const std::string& name : h5::attribute_names(user))
    file.user[name] = read_user_value(user, name);
  if (version >= 2) file.particles = read_particles(root);
  if (metadata_checksum(file) != read_number<std::uint64_t>(root, "checksum")) {
    fail("its metadata do not match their checksum");
  }
  return file;
}

}  // namespace

std::uint64_t checksum_of_metadata(const Metadata& metadata) {
  Checksum sum;
  add_user_data(sum.add(metadata.step, metadata.time), metadata.user);
  return sum.value();
}

Index3 values_of(const FileInfo& file, Location location) {
  Index3 values = file.cells;
  for (int axis = 0; axis < 3; ++axis)
    values[axis] += on_faces(location, axis) && !file.periodic[axis] ? 1 : 0;
  return values;
}

void require_whole(const FileInfo& file, const FieldInfo& field, const Path& path) {
  const Index3 all = values_of(file, field.location);
  if (field.count == all) return;
  fail(quoted(path), " is a snapshot with only ", size_text(field.count), " of the ",
       size_text(all), " values of field '", field.name, "'");
}

std::vector<double> coordinates_of(const FileInfo& file, const FieldInfo& field, int axis) {
  const GridAxis along(axis, file.faces[axis], file.periodic[axis]);
  std::vector<double> coordinates(field.count[axis]);
  for (Index n = 0; n < field.count[axis]; ++n) {
    coordinates[n] = along.coordinate(on_faces(field.location, axis),
                                      field.first[axis] + n * field.stride[axis]);
  }
  return coordinates;
}

std::vector<FieldInfo> datasets_of(const FileInfo& file) {
  std::vector<FieldInfo> all = file.fields;
  for (const ParticlesInfo& set : file.particles)
    all.insert(all.end(), set.columns.begin(), set.columns.end());
  return all;
}

const FieldInfo& field_named(const FileInfo& file, const std::string& name, const Path& path) {
  const auto found = std::ranges::find(file.fields, name, &FieldInfo::name);
  if (found != file.fields.end()) return *found;
  std::string names;
  for (const FieldInfo& other : file.fields)
    names += text(names.empty() ? "'" : ", '", other.name, "'");
  fail(quoted(path), " has no field '", name, "', only ", names);
}

void write_header(const Path& path, const FileInfo& info, const std::vector<StoredWall>& walls) {
  // HDF5 cannot close a file on a full disk, so try for the space before it starts. Creating the
  // file gives the space up again.
  reserve_space(path, bytes_needed(info, walls));
  try {
    Handle root = h5::create_file(path);
    h5::write_text(root, "format", format_name);
    write_value(root, "format_version", version_for(info));
    write_value(root, "kind", info.kind);
    write_value(root, "step", info.step);
    write_value(root, "time", info.time);
    write_value(root, "checksum", std::uint64_t{0});
    write_groups(root, info);
    create_walls(root, walls);
    create_particles(root, info.particles);
    root.close();
  } catch (const Error& error) {
    fail("cannot write ", quoted(path), ": ", error.what());
  }
  reserve_space(path, static_cast<Index>(std::filesystem::file_size(path)));
}

void seal_header(const Path& path, const FileInfo& info, const std::vector<StoredWall>& walls) {
  const auto set_checksum = [](hid_t object, std::uint64_t checksum) {
    check(H5Awrite(Handle(H5Aopen(object, "checksum", H5P_DEFAULT)), H5T_NATIVE_UINT64, &checksum));
  };
  try {
    Handle root = h5::open_file(path, H5F_ACC_RDWR);
    for (const FieldInfo& field : info.fields)
      set_checksum(h5::open_field(root, field.name), field.checksum);
    for (const StoredWall& wall : walls)
      set_checksum(h5::open_field(root, wall.values.name), wall.values.checksum);
    for (const ParticlesInfo& set : info.particles) {
      for (const FieldInfo& column : set.columns)
        set_checksum(h5::open_field(root, column.name), column.checksum);
    }
    set_checksum(root, metadata_checksum(info));
    root.close();
  } catch (const Error& error) {
    fail("cannot write ", quoted(path), ": ", error.what());
  }
}

FileInfo read_header(const Path& path) {
  require_readable(path);
  std::string format;
  std::int64_t version = 0;
  try {
    const Handle root = h5::open_file(path, H5F_ACC_RDONLY);
    if (check(H5Aexists(root, "format")) > 0) format = h5::read_text(root, "format");
    if (format == format_name) version = read_number<std::int64_t>(root, "format_version");
    if (version >= 1 && version <= newest_version) return read_version(root, version);
  } catch (const Error& error) {
    fail_damaged(path, ", or no HDF5 file: ", error.what());
  }
  if (format == "halocart probes")
    fail(quoted(path), " is a probe log, not a checkpoint or snapshot");
  if (version < 1)
    fail_damaged(path, ", or an HDF5 file that is no checkpoint or snapshot of halocart's");
  fail(quoted(path), " has format version ", version, ", but this halocart reads up to ",
       newest_version, "; use a newer one");
}

}  // namespace halocart::detail
