#include "io/stored_checksum.hpp"

#include <cstring>

#include "base/boxes.hpp"
#include "base/checksum.hpp"
#include "base/strided.hpp"
#include "base/value_info.hpp"
#include "io/header.hpp"
#include "runtime/agreement.hpp"
#include "runtime/communicator.hpp"

namespace halocart::detail {
namespace {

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

template <class Word>
Index count_non_finite(const std::byte* bytes, Index count, Word exponent) {
  Index found = 0;
  for (Index n = 0; n < count; ++n) {
    Word word{};
    std::memcpy(&word, bytes + n * sizeof(Word), sizeof(Word));
    found += (word & exponent) == exponent ? 1 : 0;
  }
  return found;
}

/// The checksum, and the count of numbers that are NaN or infinite.
using Sums = std::array<std::uint64_t, 2>;

Sums sums_of_share(const Path& path, hid_t dataset, const FieldInfo& field, Index piece_bytes,
                   int share, int shares) {
  const Index point_bytes = Index{field.components} * info(field.type).bytes;
  const Pieces pieces = Pieces::of_at_most({{}, field.count}, piece_bytes / point_bytes);
  std::vector<std::byte> values(pieces[0].count() * point_bytes);
  Sums sums{};
  const auto [first, last] = share_of(pieces.count(), share, shares);
  for (Index n = first; n < last; ++n) {
    read_stored_box(path, dataset, field, pieces[n], values.data());
    sums[0] += checksum_of_box(field, pieces[n], values.data());
    sums[1] += non_finite_among(field, pieces[n].count(), values.data());
  }
  return sums;
}

void require_checksum(const Path& path, const FieldInfo& field, std::uint64_t found) {
  if (found != field.checksum)
    fail_damaged(path, ": the values of field '", field.name, "' do not match their checksum");
}

}  // namespace

void read_stored_box(const Path& path, hid_t dataset, const FieldInfo& field, const Box& box,
                     void* values) {
  try {
    const auto [in_file, in_memory] = h5::select_box(dataset, box, field.components);
    h5::check(H5Dread(dataset, h5::type_of(field.type), in_memory, in_file, H5P_DEFAULT, values));
  } catch (const Error& error) {
    fail_damaged(path, ": field '", field.name, "' cannot be read: ", error.what());
  }
}

Index non_finite_among(const FieldInfo& field, Index points, const std::byte* values) {
  const Index count = points * field.components * info(field.type).scalars;
  if (field.type < ValueType::float32) return 0;
  return info(field.type).scalar_bytes() == 4
             ? count_non_finite<std::uint32_t>(values, count, 0x7f800000)
             : count_non_finite<std::uint64_t>(values, count, 0x7ff0000000000000);
}

std::uint64_t checksum_of_box(const FieldInfo& field, const Box& box, const std::byte* values) {
  const int word_bytes = info(field.type).scalar_bytes();
  const Index words = Index{field.components} * info(field.type).scalars;  // at each point
  const Index row = box.extent(0) * words;
  const Strides in_file = dense_strides(field.count);
  const auto checksum_of_row = word_bytes == 8   ? checksum_of_run<std::uint64_t>
                               : word_bytes == 4 ? checksum_of_run<std::uint32_t>
                                                 : checksum_of_run<std::uint8_t>;
  std::uint64_t sum = 0;
  for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
    for (Index j = box.lower[1]; j < box.upper[1]; ++j, values += row * word_bytes)
      sum += checksum_of_row(values, row, offset_of({box.lower[0], j, k}, in_file) * words);
  }
  return sum;
}

Index verify_values(MPI_Comm comm, const Path& path, hid_t dataset, const FieldInfo& field,
                    Index piece_bytes) {
  Sums sums{};
  agree_on_damage(comm, [&] {
    sums = sums_of_share(path, dataset, field, piece_bytes, rank_in(comm), size_of(comm));
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_UINT64_T, MPI_SUM, comm);
  require_checksum(path, field, sums[0]);
  return static_cast<Index>(sums[1]);
}

void verify_values(const Path& path, hid_t dataset, const FieldInfo& field, Index piece_bytes) {
  require_checksum(path, field, sums_of_share(path, dataset, field, piece_bytes, 0, 1)[0]);
}

void agree_on_damage(MPI_Comm comm, FunctionRef<void()> work) {
  int damaged = 0;
  try {
    agree(comm, [&] {
      try {
        work();
      } catch (const DamagedFile&) {
        damaged = 1;
        throw;
      }
    });
  } catch (const Error& error) {
    MPI_Allreduce(MPI_IN_PLACE, &damaged, 1, MPI_INT, MPI_MAX, comm);
    if (damaged != 0) throw DamagedFile(error.what());
    throw;
  }
}

}  // namespace halocart::detail
