#include "io/hdf5.hpp"

#include <fcntl.h>

#include "base/text.hpp"

namespace halocart::detail::h5 {
namespace {

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Many parallel file systems have no locks, and a reader must not be able to stop a run.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle utf8(Handle properties) {
  check(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

template <class Info>
herr_t collect_name(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

void fail_call() {
  std::string reason = "HDF5 gives no reason";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* into) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(into) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &reason);
  throw Error(reason);
}

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

Handle create_file(const Path& path) {
  const Handle access = file_access();
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access));
}

Handle open_file(const Path& path, unsigned access) {
  const Handle properties = file_access();
  check(H5Pset_sieve_buf_size(properties, 4096));  // a probe reads scattered values
  return Handle(H5Fopen(path.c_str(), access, properties));
}

Handle open_parallel(const MpiName& name, unsigned access, MPI_Comm comm, MPI_Info hints) {
  const Handle properties = file_access();
  check(H5Pset_fapl_mpio(properties, comm, hints));
  check(H5Pset_all_coll_metadata_ops(properties, true));
  return Handle(H5Fopen(name.c_str(), access, properties));
}

MpiName::MpiName(const Path& path) : name_(path.string()) {
#ifdef OPEN_MPI
  // Open MPI 4.1 adds to the path in a buffer of 256 bytes, and overruns that.
  constexpr std::size_t longest = 200;
  if (name_.size() > longest && path.has_parent_path()) {
    directory_ = std::make_unique<Descriptor>(path.parent_path(), O_RDONLY);
    name_ = text("/proc/self/fd/", static_cast<int>(*directory_), "/", path.filename().string());
    if (!std::filesystem::exists(Path(name_).parent_path())) name_ = path.string();
  }
  if (name_.size() > longest)
    fail("Open MPI cannot open a file whose name has over ", longest - 30,
         " bytes; use a shorter one");
#elif defined(MPICH)
  // ROMIO takes all before a colon for the name of a file system.
  if (name_.find(':') != std::string::npos) name_.insert(0, "ufs:");
#endif
}

Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle unfilled() {
  Handle properties = timeless(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  return properties;
}

Handle open_field(hid_t file, const std::string& name) {
  const std::string path = name.starts_with('/') ? name : "/fields/" + name;
  return Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
}

Handle create_group(hid_t parent, const char* name) {
  return Handle(H5Gcreate2(parent, name, H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Handle create_dataset(hid_t parent, const std::string& name, hid_t type, hid_t space,
                      hid_t properties) {
  return Handle(H5Dcreate2(parent, name.c_str(), type, space,
                           utf8(Handle(H5Pcreate(H5P_LINK_CREATE))), properties, H5P_DEFAULT));
}

Handle space_of(const Dimensions& dimensions) {
  if (dimensions.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(dimensions.size()), dimensions.data(), nullptr));
}

Dimensions dimensions_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Dimensions dimensions(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  return dimensions;
}

Dimensions field_shape(const Index3& values, int components) {
  Dimensions shape(values.rbegin(), values.rend());
  if (components > 1) shape.push_back(components);
  return shape;
}

std::pair<Handle, Handle> select_box(hid_t dataset, const Box& box, int components) {
  Dimensions count = field_shape(box.extents(), components);
  Dimensions start(box.lower.rbegin(), box.lower.rend());
  start.push_back(0);
  Handle in_file(H5Dget_space(dataset));
  if (H5Sget_simple_extent_ndims(in_file) == 1) {  // a column of particles
    count = {count[2]};
    start = {start[2]};
  }
  Handle in_memory = space_of(count);
  if (box.empty()) {
    check(H5Sselect_none(in_file));
    check(H5Sselect_none(in_memory));
  } else {
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  }
  return {std::move(in_file), std::move(in_memory)};
}

Handle complex_of(hid_t part) {
  const std::size_t size = H5Tget_size(part);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * size));
  check(H5Tinsert(type, "r", 0, part));
  check(H5Tinsert(type, "i", size, part));
  return type;
}

Handle type_of(ValueType type) {
  if (type == ValueType::complex64) return complex_of(H5T_NATIVE_FLOAT);
  if (type == ValueType::complex128) return complex_of(H5T_NATIVE_DOUBLE);
  const std::array real_types{H5T_NATIVE_INT8,   H5T_NATIVE_UINT8, H5T_NATIVE_INT32,
                              H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
                              H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return Handle(H5Tcopy(real_types[static_cast<int>(type)]));
}

Handle text_type(std::size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, bytes + 1));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

void write_attribute(hid_t object, const std::string& name, hid_t type,
                     const Dimensions& dimensions, const void* values) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space_of(dimensions),
                                    utf8(Handle(H5Pcreate(H5P_ATTRIBUTE_CREATE))), H5P_DEFAULT));
  if (dimensions != Dimensions{0}) check(H5Awrite(attribute, type, values));
}

void write_text(hid_t object, const std::string& name, const std::string& text) {
  write_attribute(object, name, text_type(text.size()), {}, text.c_str());
}

void read_attribute(hid_t object, const std::string& name, hid_t type, std::size_t count,
                    void* values) {
  const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  const hssize_t found = check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
  if (std::cmp_not_equal(found, count))
    fail("attribute '", name, "' has ", found, " values instead of ", count);
  if (count > 0) check(H5Aread(attribute, type, values));
}

std::string read_text(hid_t object, const std::string& name) {
  const Handle type(H5Aget_type(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT))));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) {
    fail("attribute '", name, "' is no text of fixed length");
  }
  std::string text(H5Tget_size(type), '\0');
  read_attribute(object, name, type, 1, text.data());
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

std::vector<std::string> member_names(hid_t group) {
  std::vector<std::string> names;
  check(
      H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5L_info_t>, &names));
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5A_info_t>,
                    &names));
  std::ranges::sort(names);
  return names;
}

}  // namespace halocart::detail::h5
