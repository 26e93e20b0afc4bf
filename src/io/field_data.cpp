#include "io/field_data.hpp"

#include <halocart/detail/base/for_each_point.hpp>
#include <halocart/detail/field/field_core.hpp>

#include "field/host_copies.hpp"
#include "io/series.hpp"
#include "io/stored_checksum.hpp"

namespace halocart::detail {
namespace {

/// The order of a file: no gaps, and components together.
Strides interleaved(const Box& box, Index components) {
  const Strides points = dense_strides(box.extents());
  return {components, points[1] * components, points[2] * components, 1};
}

void for_each_piece(const GridState& grid, const Pieces& pieces, const std::string& purpose,
                    FunctionRef<void(const Box&)> visit) {
  Index count = pieces.count();
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_MAX, grid.graph);
  try {
    for (Index n = 0; n < count; ++n) visit(pieces[n]);
  } catch (const std::exception& error) {
    abort_job(text("cannot ", purpose, ": ", error.what()));
  }
}

/// `call` is H5Dread or H5Dwrite.
template <class Call>
void transfer(Call call, hid_t dataset, const Box& box, ValueType type, int components,
              std::byte* values) {
  const auto [in_file, in_memory] = h5::select_box(dataset, box, components);
  const h5::Handle collective(H5Pcreate(H5P_DATASET_XFER));
  h5::check(H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE));
  h5::check(call(dataset, h5::type_of(type), in_memory, in_file, collective, values));
}

struct Narrow {
  float* to;
  const double* from;
  Index to_x, to_y, to_z, from_x, from_y, from_z;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    to[i * to_x + j * to_y + k * to_z] =
        static_cast<float>(from[i * from_x + j * from_y + k * from_z]);
  }
};

/// Puts a box of the dataset into `to`, where the fields live.
void pack_values(const Extract& extract, const Box& box, std::byte* to) {
  const FieldState& field = *extract.field;
  const FieldInfo& stored = extract.stored;
  const int parts = info(field.type).scalars / info(stored.type).scalars;
  const int bytes = field.value_bytes / parts;
  Index3 start{};
  Strides steps = field.layout.strides;
  for (int axis = 0; axis < 3; ++axis) {
    start[axis] =
        stored.first[axis] + box.lower[axis] * stored.stride[axis] - field.layout.block.lower[axis];
    steps[axis] *= stored.stride[axis];
  }
  for (Index& step : steps) step *= parts;
  const std::byte* from = field.address(start, extract.component) + Index{extract.part} * bytes;
  const Strides dense = interleaved(box, stored.components);
  if (bytes == info(stored.type).bytes)
    return copy_on_device({to, dense, from, steps, box.extents(), stored.components, bytes});
  for (int c = 0; c < stored.components; ++c) {
    for_each_point("halocart single precision", {{}, box.extents()},
                   Narrow{reinterpret_cast<float*>(to) + c,
                          reinterpret_cast<const double*>(from) + c * steps[3], dense[0], dense[1],
                          dense[2], steps[0], steps[1], steps[2]});
  }
}

/// The terms of a packed box. `first`, `y` and `z` count words in the dataset.
struct ChecksumTerms {
  const void* words;
  int word_bytes;
  Index row, rows, first, y, z;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, std::uint64_t& sum) const {
    const std::uint64_t word = word_bytes == 8   ? static_cast<const std::uint64_t*>(words)[n]
                               : word_bytes == 4 ? static_cast<const std::uint32_t*>(words)[n]
                                                 : static_cast<const std::uint8_t*>(words)[n];
    sum += checksum_term(word, first + n % row + n / row % rows * y + n / row / rows * z);
  }
};

/// Summing before the values leave the device guards their whole way to the disk.
std::uint64_t checksum_on_device(const FieldInfo& field, const Box& box, const std::byte* values) {
  const Index words = Index{field.components} * info(field.type).scalars;
  const Strides in_file = interleaved({{}, field.count}, words);
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(
      "halocart checksum",
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(0, box.count() * words),
      ChecksumTerms{values, info(field.type).scalar_bytes(), box.extent(0) * words, box.extent(1),
                    offset_of(box.lower, in_file), in_file[1], in_file[2]},
      sum);
  return sum;
}

SharedBuffer staging_for(const FieldState& field, const Pieces& pieces) {
  SharedBuffer buffer;
  agree(field.grid.graph, [&] {
    // HDF5 wants a buffer for an empty selection too.
    buffer.reserve("halocart staging", std::max<Index>(pieces[0].count(), 1) * field.point_bytes());
  });
  return buffer;
}

}  // namespace

Extract whole_of(const AnyField& field) { return {&state_of(field), info_of(field)}; }

Box own_share(const Extract& extract) {
  const Box& block = extract.field->layout.block;
  const FieldInfo& stored = extract.stored;
  Box share;
  for (int axis = 0; axis < 3; ++axis) {
    const auto values_before = [&](Index index) {
      const Index distance = std::max<Index>(index - stored.first[axis], 0);
      return std::min(ceil_div(distance, stored.stride[axis]), stored.count[axis]);
    };
    share.lower[axis] = values_before(block.lower[axis]);
    share.upper[axis] = values_before(block.upper[axis]);
  }
  return share;
}

std::uint64_t write_pieces(const GridState& grid, const Pieces& pieces, const FieldInfo& stored,
                           hid_t dataset, const Path& path, FunctionRef<Packed(const Box&)> pack) {
  const std::string purpose = text("write ", quoted(path), " (is the disk or the quota full?)");
  std::uint64_t sum = 0;
  for_each_piece(grid, pieces, purpose, [&](const Box& box) {
    const auto [values, checksum] = pack(box);
    sum += checksum;
    transfer(H5Dwrite, dataset, box, stored.type, stored.components, values);
    // The disk works while the next piece is packed. A file system that many nodes share has its
    // own write-behind, so one rank is enough.
    if (grid.rank == 0) start_sync(path);
  });
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, grid.graph);
  return sum;
}

std::uint64_t write_values(const Extract& extract, hid_t dataset, const Path& path) {
  const FieldState& field = *extract.field;
  const FieldInfo& stored = extract.stored;
  const Pieces pieces = staging_pieces(field, own_share(extract));
  const SharedBuffer buffer = staging_for(field, pieces);
  return write_pieces(field.grid, pieces, stored, dataset, path, [&](const Box& box) {
    if (box.empty()) return Packed{buffer.host(), 0};
    pack_values(extract, box, buffer.device());
    const std::uint64_t sum =
        (fields_on_device() ? checksum_on_device : checksum_of_box)(stored, box, buffer.device());
    buffer.to_host(box.count() * stored.components * info(stored.type).bytes);
    return Packed{buffer.host(), sum};
  });
}

std::optional<std::uint64_t> copy_values(const Extract& extract, std::byte* to) {
  const Box share = own_share(extract);
  if (!fields_on_device()) {
    if (!share.empty()) pack_values(extract, share, to);
    return std::nullopt;
  }
  const FieldInfo& stored = extract.stored;
  const Pieces pieces = staging_pieces(*extract.field, share);
  const SharedBuffer buffer = staging_for(*extract.field, pieces);
  std::uint64_t sum = 0;
  for (Index n = 0; n < pieces.count(); ++n) {
    pack_values(extract, pieces[n], buffer.device());
    sum += checksum_on_device(stored, pieces[n], buffer.device());
    const Index bytes = pieces[n].count() * stored.components * info(stored.type).bytes;
    copy_to_host(std::exchange(to, to + bytes), buffer.device(), bytes);
  }
  return sum;
}

void read_values(FieldState& field, hid_t dataset) {
  const Pieces pieces = staging_pieces(field, field.layout.block);
  const SharedBuffer buffer = staging_for(field, pieces);
  const int components = field.options.components;
  for_each_piece(field.grid, pieces, text("read field '", field.name, "'"), [&](const Box& box) {
    transfer(H5Dread, dataset, box, field.type, components, buffer.host());
    if (box.empty()) return;
    buffer.to_device(box.count() * field.point_bytes());
    copy_on_device({field.address(relative_to(box.lower, field.layout.block.lower)),
                    field.layout.strides, buffer.device(), interleaved(box, components),
                    box.extents(), components, field.value_bytes});
  });
  after_overwrite(field);
}

}  // namespace halocart::detail
