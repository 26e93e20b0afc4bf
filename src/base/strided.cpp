#include "base/strided.hpp"

#include <cstring>

#include <halocart/detail/base/for_each_point.hpp>

#include "base/batch.hpp"

namespace halocart::detail {
namespace {

constexpr const char* copy_label = "halocart copy";

/// Copies `Bytes` at an index, or `row_bytes` where that is 0. Its strides count bytes.
template <int Bytes>
struct CopyAt {
  std::byte* to;
  const std::byte* from;
  Index to_x, to_y, to_z, from_x, from_y, from_z;
  std::size_t row_bytes;

  void operator()(Index i, Index j, Index k) const {
    std::memcpy(to + i * to_x + j * to_y + k * to_z, from + i * from_x + j * from_y + k * from_z,
                Bytes == 0 ? row_bytes : Bytes);
  }
};

template <int Bytes>
CopyAt<Bytes> copy_at(const StridedCopy& copy, int component) {
  const Index size = copy.value_bytes;
  const Strides& to = copy.to_strides;
  const Strides& from = copy.from_strides;
  return {static_cast<std::byte*>(copy.to) + component * to[3] * size,
          static_cast<const std::byte*>(copy.from) + component * from[3] * size,
          to[0] * size,
          to[1] * size,
          to[2] * size,
          from[0] * size,
          from[1] * size,
          from[2] * size,
          0};
}

/// For a device, where memcpy would move single bytes. Values are aligned to their size.
struct CopyValue {
  CopyAt<0> at;
  Index bytes;

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void move(std::byte* to, const std::byte* from) {
    *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
  }
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    std::byte* to = at.to + i * at.to_x + j * at.to_y + k * at.to_z;
    const std::byte* from = at.from + i * at.from_x + j * at.from_y + k * at.from_z;
    if (bytes == 1) return move<std::byte>(to, from);
    if (bytes == 4) return move<std::uint32_t>(to, from);
    for (Index n = 0; n < bytes; n += 8) move<std::uint64_t>(to + n, from + n);
  }
};

template <int Bytes>
void copy_part(const StridedCopy& copy, Box part) {
  const bool by_rows =
      copy.to_strides[0] == 1 && copy.from_strides[0] == 1 && part.extent(0) * Bytes >= 64;
  const auto row_bytes = static_cast<std::size_t>(part.extent(0)) * Bytes;
  if (by_rows) part.upper[0] = part.lower[0] + 1;
  for (int component = 0; component < copy.components; ++component) {
    if (by_rows) {
      CopyAt<0> copy_row = copy_at<0>(copy, component);
      copy_row.row_bytes = row_bytes;
      loop_over(part, copy_row);
    } else {
      loop_over(part, copy_at<Bytes>(copy, component));
    }
  }
}

void copy_part_of_any(const StridedCopy& copy, const Box& part) {
  switch (copy.value_bytes) {
    case 1:
      return copy_part<1>(copy, part);
    case 4:
      return copy_part<4>(copy, part);
    case 8:
      return copy_part<8>(copy, part);
    default:
      return copy_part<16>(copy, part);
  }
}

struct ClearWord {
  std::byte* memory;
  Index bytes;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    if (8 * word + 8 <= bytes) {
      reinterpret_cast<std::uint64_t*>(memory)[word] = 0;
    } else {
      for (Index n = 8 * word; n < bytes; ++n) memory[n] = std::byte{0};
    }
  }
};

}  // namespace

void copy_on_this_thread(const StridedCopy& copy) { copy_part_of_any(copy, {{}, copy.extents}); }

void copy_on_host(const StridedCopy& copy) {
  for_each_part(copy_label, {{}, copy.extents},
                [&](const Box& part) { copy_part_of_any(copy, part); });
}

void copy_on_device(const StridedCopy& copy) {
  if (!fields_on_device()) return copy_on_host(copy);
  for (int component = 0; component < copy.components; ++component)
    for_each_point(copy_label, {{}, copy.extents},
                   CopyValue{copy_at<0>(copy, component), copy.value_bytes});
}

void Copies::add(const StridedCopy& copy) const {
  if (!fields_on_device()) return copy_on_host(copy);
  for (int component = 0; component < copy.components; ++component)
    Batch<CopyValue>(tables_).add({{}, copy.extents},
                                  {copy_at<0>(copy, component), copy.value_bytes});
}

void Copies::launch(std::string_view name) const {
  if (fields_on_device()) Batch<CopyValue>(tables_).launch(name);
}

void clear_on_device(std::byte* memory, Index bytes) {
  if (bytes == 0) return;
  if (fields_on_device())
    return launch_threads("halocart clear", ceil_div(bytes, 8), ClearWord{memory, bytes});
  for_each_part("halocart clear", {{}, {bytes, 1, 1}},
                [&](const Box& part) { std::memset(memory + part.lower[0], 0, part.count()); });
}

}  // namespace halocart::detail
