#include "io/stored_file.hpp"

#include "base/value_info.hpp"
#include "grid/grid_state.hpp"
#include "io/header.hpp"
#include "io/stored_checksum.hpp"

namespace halocart::detail {

struct StoredFile::Open {
  /// Calls `select` with the dataset for its space in the file and in memory.
  template <class Number, class Select>
  std::vector<Number> read(const Path& path, const FieldInfo& field, Index points,
                           const Select& select) const {
    const h5::Quiet quiet;
    std::vector<Number> numbers(points * numbers_per_point(field));
    if (numbers.empty()) return numbers;
    try {
      const hid_t whole = std::is_signed_v<Number> ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
      const hid_t part = std::is_integral_v<Number> ? whole : H5T_NATIVE_DOUBLE;
      const h5::Handle type =
          detail::info(field.type).scalars == 2 ? h5::complex_of(part) : h5::Handle(H5Tcopy(part));
      const h5::Handle dataset = h5::open_field(file, field.name);
      const auto [in_file, in_memory] = select(dataset);
      h5::check(H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, numbers.data()));
    } catch (const Error& error) {
      fail_damaged(path, ": field '", field.name, "' cannot be read: ", error.what());
    }
    return numbers;
  }

  template <class Number>
  std::vector<Number> read(const Path& path, const FieldInfo& field, const Box& box) const {
    return read<Number>(path, field, box.count(), [&](hid_t dataset) {
      return h5::select_box(dataset, box, field.components);
    });
  }

  template <class Number>
  std::vector<StoredNumber> read_exactly(const Path& path, const FieldInfo& field,
                                         const Box& box) const {
    const std::vector<Number> numbers = read<Number>(path, field, box);
    std::vector<StoredNumber> exact(numbers.size());
    std::ranges::transform(numbers, exact.begin(), [](Number number) {
      Number rest = 0;
      if constexpr (std::is_integral_v<Number>) rest = number % 2048;
      return StoredNumber{static_cast<double>(number - rest), static_cast<int>(rest)};
    });
    return exact;
  }

  h5::Handle file;
};

StoredFile::StoredFile(Path path) : path_(std::move(path)) {
  const h5::Quiet quiet;
  info_ = read_header(path_);
  open_ = std::make_shared<Open>(Open{h5::open_file(path_, H5F_ACC_RDONLY)});
}

const FieldInfo& StoredFile::field(const std::string& name) const {
  return field_named(info_, name, path_);
}

std::vector<double> StoredFile::coordinates(const FieldInfo& field, int axis) const {
  return coordinates_of(info_, field, axis);
}

std::vector<StoredWall> StoredFile::walls(const FieldInfo& field) const {
  const h5::Quiet quiet;
  try {
    return read_walls(open_->file, field);
  } catch (const Error& error) {
    fail_damaged(path_, ": the walls of field '", field.name, "' cannot be read: ", error.what());
  }
}

void StoredFile::verify_walls(MPI_Comm comm, const FieldInfo& field) const {
  const h5::Quiet quiet;
  std::vector<StoredWall> stored;
  agree_on_damage(comm, [&] { stored = walls(field); });
  for (const StoredWall& wall : stored) {
    verify_values(comm, path_, h5::open_field(open_->file, wall.values.name), wall.values,
                  Thresholds{}.piece_bytes);
  }
}

Index StoredFile::verify(MPI_Comm comm, const FieldInfo& field) const {
  const h5::Quiet quiet;
  verify_walls(comm, field);
  return verify_values(comm, path_, h5::open_field(open_->file, field.name), field,
                       Thresholds{}.piece_bytes);
}

void StoredFile::verify_alone(const FieldInfo& field) const {
  const h5::Quiet quiet;
  const auto check = [&](const FieldInfo& dataset) {
    verify_values(path_, h5::open_field(open_->file, dataset.name), dataset,
                  Thresholds{}.piece_bytes);
  };
  for (const StoredWall& wall : walls(field)) check(wall.values);
  check(field);
}

void StoredFile::read_into(const FieldInfo& field, void* values) const {
  const h5::Quiet quiet;
  read_stored_box(path_, h5::open_field(open_->file, field.name), field, {{}, field.count}, values);
}

std::vector<double> StoredFile::read(const FieldInfo& field, const Box& box) const {
  return open_->read<double>(path_, field, box);
}

std::vector<StoredNumber> StoredFile::read_exactly(const FieldInfo& field, const Box& box) const {
  if (field.type == ValueType::int64) return open_->read_exactly<std::int64_t>(path_, field, box);
  if (field.type == ValueType::uint64) return open_->read_exactly<std::uint64_t>(path_, field, box);
  return open_->read_exactly<double>(path_, field, box);
}

std::vector<double> StoredFile::read(const FieldInfo& field, std::span<const Index> offsets) const {
  const auto [nx, ny, nz] = field.count;
  std::vector<hsize_t> elements;
  for (const Index offset : offsets) {
    for (int c = 0; c < field.components; ++c) {
      for (const Index index : {offset / nx / ny, offset / nx % ny, offset % nx})
        elements.push_back(index);
      if (field.components > 1) elements.push_back(c);
    }
  }
  return open_->read<double>(path_, field, std::ssize(offsets), [&](hid_t dataset) {
    const hsize_t count = offsets.size() * field.components;
    h5::Handle in_file(H5Dget_space(dataset));
    h5::check(H5Sselect_elements(in_file, H5S_SELECT_SET, count, elements.data()));
    return std::pair(std::move(in_file), h5::space_of({count}));
  });
}

int numbers_per_point(const FieldInfo& field) {
  return field.components * info(field.type).scalars;
}

}  // namespace halocart::detail
