#pragma once

// One HDF5 file holds a state, whatever the number of ranks; see docs/file-format.md.

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <halocart/base/error.hpp>
#include <halocart/io/state_list.hpp>

namespace halocart {

using UserValue =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;
/// The application's own state, such as running means.
class UserData : public std::map<std::string, UserValue> {
 public:
  using map::map;
  UserData(map entries) : map(std::move(entries)) {}

  /// As in std::map, but the std::out_of_range names the key.
  [[nodiscard]] const UserValue& at(const std::string& key) const {
    return find_or_throw(*this, key);
  }
  [[nodiscard]] UserValue& at(const std::string& key) { return find_or_throw(*this, key); }

 private:
  template <class Self>
  static auto find_or_throw(Self& self, const std::string& key)
      -> decltype((self.begin()->second)) {
    const auto found = self.find(key);
    if (found == self.end())
      throw std::out_of_range("the user data have no value named '" + key + "'");
    return found->second;
  }
};

struct Metadata {
  std::int64_t step = 0;
  double time = 0;
  UserData user{};
};

struct FieldInfo {
  std::string name;
  ValueType type = ValueType::float64;
  Location location = Location::cell;
  int components = 1;
  std::uint64_t checksum = 0;
  /// The file holds `count` values along each axis, `stride` apart from the index `first` on. Only
  /// a snapshot may hold fewer than all.
  Index3 count{};
  Index3 first{};
  Index3 stride{1, 1, 1};
  std::vector<std::string> component_names{};  ///< empty unless the field had some
};

struct ParticlesInfo {
  std::string name;
  Index count = 0;
  std::int64_t next_id = 0;
  Index lost = 0;
  /// The datasets for the ids, the coordinates and the properties, by their paths, sorted.
  std::vector<FieldInfo> columns{};
};

/// All that a file holds beside the fields' values.
struct FileInfo : Metadata {
  std::string kind;  ///< "checkpoint" or "snapshot"
  Index3 cells{};
  std::array<bool, 3> periodic{};
  std::array<std::vector<double>, 3> faces;
  std::vector<FieldInfo> fields;           ///< sorted by name
  std::vector<ParticlesInfo> particles{};  ///< likewise
};

/// MPI-IO hints, such as {{"striping_factor", "16"}}. MPI ignores those that it does not know.
using Hints = std::map<std::string, std::string>;

struct FileOptions {
  Hints hints{};
  /// Whether a checkpoint may replace one in which fewer numbers are NaN or infinite.
  bool allow_non_finite = false;
  /// Whether a file that is read may have other cells over the same domain; see `resample`.
  bool resample = false;
};

/// A file's content is not what was written. An older checkpoint may serve instead.
class DamagedFile : public Error {
 public:
  using Error::Error;
};

/// Saves fields and particles of one grid under their names, with metadata that are the same on
/// every rank. The file appears, or replaces an older one, only when it is whole, on disk and read
/// back. A state that has blown up replaces none: that is an Error. Missing directories are made.
/// Collective.
void write_checkpoint(const std::filesystem::path& path, const StateList& state,
                      const Metadata& metadata = {}, const FileOptions& options = {});

/// Loads the fields and particles by name, from a file of any number of ranks; the file may hold
/// others too. All is checked first, so after an Error the fields are as they were. Collective.
Metadata read_checkpoint(const std::filesystem::path& path, const StateList& state,
                         const FileOptions& options = {});

/// Of a checkpoint or snapshot. Not collective, and needs no Runtime.
FileInfo read_metadata(const std::filesystem::path& path);

/// Makes the grid of a checkpoint or snapshot, with `ranks` as in GridOptions. Collective.
Grid read_grid(MPI_Comm comm, const std::filesystem::path& path,
               const std::array<int, 3>& ranks = {});

namespace detail {
/// Those that a field has in a file. Collective.
FieldOptions stored_options(const Grid& grid, const std::filesystem::path& path,
                            const std::string& name);
}  // namespace detail

struct DatasetOptions {
  /// Whether coordinates that the file gives for its values must be those of the grid.
  bool check_coordinates = true;
  /// The one component of the field that is to be set. The dataset then has no others.
  int component = all_components;
  /// Whether the dataset may have another shape, over the same domain; see `resample`.
  bool resample = false;
};

/// Loads a field from a dataset of numbers in any HDF5 or NetCDF-4 file. Its shape is (z, y, x), or
/// (z, y, x, components), unless the file names its dimensions. Packed numbers are unpacked,
/// missing ones become NaN, and an axis with falling coordinates is turned round. In a file of
/// halocart's, "fields/q.density" is one component of `q`. Throws Error
/// where the field's type cannot hold a value; the field may then have changed in part. Collective.
void read_dataset(const std::filesystem::path& path, const std::string& dataset,
                  const AnyField& field, const DatasetOptions& options = {});

}  // namespace halocart
