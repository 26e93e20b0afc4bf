#pragma once

#include <halocart/field/field.hpp>
#include <halocart/io/checkpoint.hpp>

namespace halocart {

/// Makes a field of a checkpoint or whole snapshot, with its location and components, and loads it.
/// Its walls are those of a new field. Collective.
template <class T>
Field<T> read_field(const Grid& grid, const std::filesystem::path& path, const std::string& name,
                    Halo halo = 1) {
  FieldOptions options = detail::stored_options(grid, path, name);
  options.halo = halo;
  Field<T> field(grid, name, options);
  read_checkpoint(path, field);
  return field;
}

/// The same, on the grid that the file has.
template <class T>
Field<T> read_field(MPI_Comm comm, const std::filesystem::path& path, const std::string& name,
                    Halo halo = 1) {
  return read_field<T>(read_grid(comm, path), path, name, halo);
}

}  // namespace halocart
