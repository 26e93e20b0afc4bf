#include "base/strided.hpp"

#include <cstring>

#include <halocart/base/for_each_point.hpp>

namespace halocart::detail {
namespace {

constexpr const char* label = "halocart copy";

/// Copies `Bytes` at an index, or `row_bytes` where that is 0. Its strides count bytes.
template <int Bytes>
struct CopyAt {
  std::byte* to;
  const std::byte* from;
  Index to_x, to_y, to_z, from_x, from_y, from_z;
  std::size_t row_bytes;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    memcpy(to + i * to_x + j * to_y + k * to_z, from + i * from_x + j * from_y + k * from_z,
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

template <int Bytes>
void copy_values(const StridedCopy& copy, bool device) {
  const Box box{{}, copy.extents};
  if (box.empty()) return;
  const bool by_rows =
      copy.to_strides[0] == 1 && copy.from_strides[0] == 1 && copy.extents[0] * Bytes >= 64;
  for (int component = 0; component < copy.components; ++component) {
    if (device) {
      for_each_point(label, box, copy_at<Bytes>(copy, component));
      continue;
    }
    for_each_part(label, box, [&](Box part) {
      if (!by_rows) return loop_over(part, copy_at<Bytes>(copy, component));
      CopyAt<0> copy_row = copy_at<0>(copy, component);
      copy_row.row_bytes = static_cast<std::size_t>(part.extent(0)) * Bytes;
      part.upper[0] = part.lower[0] + 1;
      loop_over(part, copy_row);
    });
  }
}

void copy_any(const StridedCopy& copy, bool device) {
  switch (copy.value_bytes) {
    case 1:
      return copy_values<1>(copy, device);
    case 4:
      return copy_values<4>(copy, device);
    case 8:
      return copy_values<8>(copy, device);
    default:
      return copy_values<16>(copy, device);
  }
}

struct Clear {
  std::byte* memory;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index /*j*/, Index /*k*/) const {
    memory[i] = std::byte{0};
  }
};

}  // namespace

void copy_on_device(const StridedCopy& copy) { copy_any(copy, on_device); }
void copy_on_host(const StridedCopy& copy) { copy_any(copy, false); }

void clear_on_device(std::byte* memory, Index bytes) {
  for_each_point("halocart clear", {{}, {bytes, 1, 1}}, Clear{memory});
}

}  // namespace halocart::detail
