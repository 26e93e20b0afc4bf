#include <bit>

#include <halocart/detail/base/device_launch.hpp>

#include "base/boxes.hpp"
#include "base/tuning.hpp"

namespace halocart::detail {
namespace {

/// About twice what a large GPU holds at once. With fewer, no thread walks.
constexpr Index threads_to_fill = 500'000;

std::uint32_t bits_for(Index count) {
  return static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

Bricks bricks_of(const Box& box, const BrickShape& shape) {
  Bricks b{box.lower[0],
           box.lower[1],
           box.lower[2],
           static_cast<std::uint32_t>(box.extent(0)),
           static_cast<std::uint32_t>(box.extent(1)),
           static_cast<std::uint32_t>(box.extent(2))};
  // What a thin axis cannot use goes to the others.
  b.x_bits = std::min({bits_for(b.nx), bits_for(shape.row), block_bits});
  b.y_bits = std::min(bits_for(b.ny), block_bits - b.x_bits);
  b.z_bits = std::min(bits_for(b.nz), block_bits - b.x_bits - b.y_bits);
  b.x_bits = block_bits - b.y_bits - b.z_bits;
  const Index most = fields_are_emulated() ? shape.walk : box.count() / threads_to_fill;
  b.walk = static_cast<std::uint32_t>(std::clamp<Index>(most, 1, shape.walk));
  b.x_bricks = static_cast<std::uint32_t>(ceil_div(b.nx, Index{1} << b.x_bits));
  b.y_bricks = static_cast<std::uint32_t>(ceil_div(b.ny, Index{1} << b.y_bits));
  return b;
}

}  // namespace

Index cut_into_bricks(std::span<const Box> boxes, const BrickShape& shape, std::span<Bricks> cut) {
  Index bricks = 0;
  std::size_t used = 0;
  for (const Box& box : boxes) {
    if (box.empty()) continue;
    Bricks& b = cut[used++] = bricks_of(box, shape);
    b.first = static_cast<std::uint32_t>(bricks);
    bricks += Index{b.x_bricks} * b.y_bricks * ceil_div(b.nz, Index{b.walk} << b.z_bits);
  }
  return bricks * block_threads;
}

}  // namespace halocart::detail
