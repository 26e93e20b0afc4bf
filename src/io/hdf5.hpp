#pragma once

// A thin layer over HDF5's C interface: handles with owners, and failures as Error.

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>
#include <mpi.h>

#include <halocart/base/value_type.hpp>

#include "io/files.hpp"

namespace halocart::detail::h5 {

/// Throws Error with HDF5's own reason.
[[noreturn]] void fail_call();

template <class Status>
Status check(Status status) {
  if (status < 0) fail_call();
  return status;
}

/// Stops HDF5 from printing its errors, and restores what the program had set.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Unlike the destructor, this reports a failure.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

using Dimensions = std::vector<hsize_t>;

/// For one process. New files have checksums on HDF5's own structures.
Handle create_file(const Path& path);
Handle open_file(const Path& path, unsigned access);

/// The name under which MPI-IO finds a file, for as long as this object lives.
class MpiName {
 public:
  /// Throws Error where MPI cannot take the path.
  explicit MpiName(const Path& path);
  [[nodiscard]] const char* c_str() const { return name_.c_str(); }

 private:
  std::string name_;
  std::unique_ptr<Descriptor> directory_;
};
/// Collective.
Handle open_parallel(const MpiName& name, unsigned access, MPI_Comm comm, MPI_Info hints);

/// Creation properties that record no times, so that equal states give equal files.
Handle timeless(hid_t property_class);
/// For a dataset that gets its place in the file at once, and no values.
Handle unfilled();
/// `name` is that of a field, or the whole path of one of its walls.
Handle open_field(hid_t file, const std::string& name);
Handle create_group(hid_t parent, const char* name);
Handle create_dataset(hid_t parent, const std::string& name, hid_t type, hid_t space,
                      hid_t properties);

/// No dimensions make a scalar.
Handle space_of(const Dimensions& dimensions);
Dimensions dimensions_of(hid_t dataset);
/// (z, y, x), or (z, y, x, components) where there are several.
Dimensions field_shape(const Index3& values, int components);
/// The dataspace of a field's dataset with a box selected, which may be empty, and one of just
/// that many values.
std::pair<Handle, Handle> select_box(hid_t dataset, const Box& box, int components);
/// The compound {r, i}.
Handle complex_of(hid_t part);
Handle type_of(ValueType type);
/// UTF-8 of a fixed length. Variable ones would lie in a heap that HDF5 has no checksum for.
Handle text_type(std::size_t bytes);

void write_attribute(hid_t object, const std::string& name, hid_t type,
                     const Dimensions& dimensions, const void* values);
void write_text(hid_t object, const std::string& name, const std::string& text);
/// Throws Error unless the attribute has `count` values.
void read_attribute(hid_t object, const std::string& name, hid_t type, std::size_t count,
                    void* values);
std::string read_text(hid_t object, const std::string& name);

/// All values of a dataset, as doubles or 64-bit integers.
template <class T>
std::vector<T> read_all(hid_t parent, const char* name) {
  const Handle dataset(H5Dopen2(parent, name, H5P_DEFAULT));
  std::vector<T> values(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
  const hid_t type = std::is_integral_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
  if (!values.empty()) check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

/// Sorted.
std::vector<std::string> member_names(hid_t group);
std::vector<std::string> attribute_names(hid_t object);

}  // namespace halocart::detail::h5
