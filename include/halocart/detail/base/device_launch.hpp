#pragma once

// How the points of a box are dealt to a GPU's threads.

#include <cstdint>
#include <string>
#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>

namespace halocart::detail {

/// `label` as the string that Kokkos wants, without allocating. Valid until the next call.
const std::string& kernel_name(std::string_view label);

/// Runs of `block_threads` threads each take one brick of the box. Neighbouring threads have
/// neighbouring x, so that their accesses coalesce, and each walks some points along z. The sides
/// of a brick are powers of two: a GPU divides slowly.
struct Bricks {
  static constexpr unsigned block_bits = 8;
  static constexpr unsigned block_threads = 1U << block_bits;

  explicit Bricks(const Box& box);

  Index i0, j0, k0;
  std::uint32_t nx, ny, nz;
  std::uint32_t x_bits = 0, y_bits = 0, z_bits = 0;  ///< the threads along each axis
  std::uint32_t walk = 1;
  std::uint32_t x_bricks = 0, y_bricks = 0;
  Index threads = 0;
};

template <class Function>
struct BrickThread {
  Function function;
  Bricks b;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index n) const {
    const auto brick = static_cast<std::uint32_t>(n >> Bricks::block_bits);
    const auto thread = static_cast<std::uint32_t>(n) % Bricks::block_threads;
    const std::uint32_t row = brick / b.x_bricks;
    const std::uint32_t i = (brick % b.x_bricks << b.x_bits) + (thread & ((1U << b.x_bits) - 1));
    const std::uint32_t j =
        (row % b.y_bricks << b.y_bits) + (thread >> b.x_bits & ((1U << b.y_bits) - 1));
    const std::uint32_t first =
        ((row / b.y_bricks << b.z_bits) + (thread >> (b.x_bits + b.y_bits))) * b.walk;
    if (i >= b.nx || j >= b.ny) return;
    const std::uint32_t last = first + b.walk < b.nz ? first + b.walk : b.nz;
    for (std::uint32_t k = first; k < last; ++k) function(b.i0 + i, b.j0 + j, b.k0 + k);
  }
};

/// Calls `function(n)` for each n below `count`, and does not wait for that.
template <class Function>
void launch_threads(std::string_view label, Index count, const Function& function) {
  // One block to a multiprocessor is all that is asked for, so no kernel has to spill registers.
  // Without the hint, a large functor goes through constant memory, and waits for the one before.
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>,
                                     Kokkos::LaunchBounds<Bricks::block_threads, 1>>;
  Kokkos::parallel_for(
      kernel_name(label),
      Kokkos::Experimental::require(Policy(0, count),
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight),
      function);
}

/// Calls `function(i, j, k)` for each index of `box`, and does not wait for that.
template <class Function>
void launch_on_device(std::string_view label, const Box& box, const Function& function) {
  const Bricks bricks(box);
  launch_threads(label, bricks.threads, BrickThread<Function>{function, bricks});
}

}  // namespace halocart::detail
