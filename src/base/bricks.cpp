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

}  // namespace

Bricks::Bricks(const Box& box)
    : i0(box.lower[0]),
      j0(box.lower[1]),
      k0(box.lower[2]),
      nx(static_cast<std::uint32_t>(box.extent(0))),
      ny(static_cast<std::uint32_t>(box.extent(1))),
      nz(static_cast<std::uint32_t>(box.extent(2))) {
  if (box.empty()) return;
  const auto [row, wanted_walk] = tuning().gpu_block;
  // What a thin axis cannot use goes to the others.
  x_bits = std::min(bits_for(nx), bits_for(row));
  y_bits = std::min(bits_for(ny), block_bits - x_bits);
  z_bits = std::min(bits_for(nz), block_bits - x_bits - y_bits);
  x_bits = block_bits - y_bits - z_bits;
  const Index most = fields_are_emulated() ? wanted_walk : box.count() / threads_to_fill;
  walk = static_cast<std::uint32_t>(std::clamp<Index>(most, 1, wanted_walk));
  x_bricks = static_cast<std::uint32_t>(ceil_div(nx, Index{1} << x_bits));
  y_bricks = static_cast<std::uint32_t>(ceil_div(ny, Index{1} << y_bits));
  threads = Index{block_threads} * x_bricks * y_bricks * ceil_div(nz, Index{walk} << z_bits);
}

}  // namespace halocart::detail
