#include "io/field_data.hpp"

#include <cstring>

#include "field/host_copies.hpp"
#include "io/header.hpp"

namespace halocart::detail {
namespace {

/// Part of a block, in host memory and in the file's order.
struct Piece {
  Box global;
  Box local;
  std::byte* values;
  Strides strides;
};

void for_each_piece(const FieldState& field, FunctionRef<void(const Piece&)> visit) {
  const Pieces pieces = staging_pieces(field, field.layout.block);
  Index count = pieces.count();
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_MAX, field.grid.graph);
  try {
    std::vector<std::byte> values(pieces[0].count() * field.point_bytes());
    const Index components = field.options.components;
    for (Index n = 0; n < count; ++n) {
      const Box box = pieces[n];
      const Strides points = dense_strides(box.extents());
      visit({box,
             relative_to(box, field.layout.block.lower),
             values.data(),
             {components, points[1] * components, points[2] * components, 1}});
    }
  } catch (const std::exception& error) {
    abort_job(text("moving field '", field.name, "' to or from its file failed: ", error.what()));
  }
}

template <class Word>
std::uint64_t checksum_of_run(const std::byte* bytes, Index count, Index first) {
  std::uint64_t sum = 0;
  for (Index n = 0; n < count; ++n) {
    Word word{};
    std::memcpy(&word, bytes + n * sizeof(Word), sizeof(Word));
    sum += checksum_term(word, first + n);
  }
  return sum;
}

std::uint64_t checksum_of_piece(const FieldState& field, const Piece& piece) {
  const int word_bytes = info(field.type).scalar_bytes();
  const Index words = field.point_bytes() / word_bytes;  // at each point
  const Index row = piece.global.extent(0) * words;
  const Strides in_file = dense_strides(field.domain().extents());
  const auto checksum_of_row = word_bytes == 8   ? checksum_of_run<std::uint64_t>
                               : word_bytes == 4 ? checksum_of_run<std::uint32_t>
                                                 : checksum_of_run<std::uint8_t>;
  const std::byte* bytes = piece.values;
  std::uint64_t sum = 0;
  for (Index k = piece.global.lower[2]; k < piece.global.upper[2]; ++k) {
    for (Index j = piece.global.lower[1]; j < piece.global.upper[1];
         ++j, bytes += row * word_bytes) {
      sum += checksum_of_row(bytes, row, offset_of({piece.global.lower[0], j, k}, in_file) * words);
    }
  }
  return sum;
}

/// `load` fills each piece.
std::uint64_t checksum_of_field(const FieldState& field, FunctionRef<void(const Piece&)> load) {
  std::uint64_t sum = 0;
  for_each_piece(field, [&](const Piece& piece) {
    load(piece);
    sum += checksum_of_piece(field, piece);
  });
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, field.grid.graph);
  return sum;
}

/// `call` is H5Dread or H5Dwrite.
template <class Call>
void transfer(const FieldState& field, hid_t dataset, const Piece& piece, Call call) {
  const h5::Dimensions count = dataset_shape(piece.global.extents(), field.options.components);
  h5::Dimensions start(piece.global.lower.rbegin(), piece.global.lower.rend());
  start.push_back(0);
  const h5::Handle in_file(H5Dget_space(dataset));
  const h5::Handle in_memory = h5::space_of(count);
  if (piece.global.empty()) {
    h5::check(H5Sselect_none(in_file));
    h5::check(H5Sselect_none(in_memory));
  } else {
    h5::check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  }
  const h5::Handle collective(H5Pcreate(H5P_DATASET_XFER));
  h5::check(H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE));
  h5::check(call(dataset, h5::type_of(field.type), in_memory, in_file, collective, piece.values));
}

void fetch(const FieldState& field, const Piece& piece) {
  if (!piece.local.empty()) download(field, piece.local, piece.values, piece.strides);
}

}  // namespace

std::uint64_t checksum_in_memory(const FieldState& field) {
  return checksum_of_field(field, [&](const Piece& piece) { fetch(field, piece); });
}

std::uint64_t checksum_in_file(const FieldState& field, hid_t dataset) {
  return checksum_of_field(field,
                           [&](const Piece& piece) { transfer(field, dataset, piece, H5Dread); });
}

void write_values(const FieldState& field, hid_t dataset) {
  for_each_piece(field, [&](const Piece& piece) {
    fetch(field, piece);
    transfer(field, dataset, piece, H5Dwrite);
  });
}

void read_values(FieldState& field, hid_t dataset) {
  for_each_piece(field, [&](const Piece& piece) {
    transfer(field, dataset, piece, H5Dread);
    if (!piece.local.empty()) upload(field, piece.local, piece.values, piece.strides);
  });
  after_write(field);
}

}  // namespace halocart::detail
