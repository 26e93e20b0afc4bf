#pragma once

// How the points of a box are dealt to a GPU's threads.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>
#include <halocart/detail/base/brick_shape.hpp>

namespace halocart::detail {

/// `label` as the string that Kokkos wants, without allocating. Valid until the next call.
const std::string& kernel_name(std::string_view label);

/// Counts a launch, and returns the stream that it goes into.
ExecutionSpace begin_launch(std::string_view label);
/// Queues a kernel on the emulated device.
void emulate_launch(std::function<void()> kernel);

/// Calls `function(n)` for each n below `count`, and does not wait for that.
template <class Function>
void launch_threads(std::string_view label, Index count, const Function& function) {
  // Before version 4.6, Kokkos counts the threads of a launch in 32 bits.
  constexpr Index most_threads = Index{1} << 30U;
  for (Index first = 0; first < count; first += most_threads) {
    const Index last = std::min(first + most_threads, count);
    [[maybe_unused]] const ExecutionSpace stream = begin_launch(label);
    if constexpr (gpu_build) {
      // One block to a multiprocessor is all that is asked for, so no kernel has to spill
      // registers. SYCL takes the size of a block from the chunk.
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>,
                          Kokkos::LaunchBounds<block_threads, 1>>
          policy(stream, first, last, Kokkos::ChunkSize(block_threads));
      // Without the hint, a large functor goes through constant memory, and waits for the one
      // before.
      Kokkos::parallel_for(kernel_name(label),
                           Kokkos::Experimental::require(
                               policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                           function);
    } else {
      emulate_launch([=] {
        for (Index n = first; n < last; ++n) function(n);
      });
    }
  }
}

/// A box, cut into bricks for a block of threads each. Neighbouring threads have neighbouring x, so
/// that their accesses coalesce, and each walks some points along z. The sides of a brick are
/// powers of two: a GPU divides slowly.
struct Bricks {
  Index i0 = 0, j0 = 0, k0 = 0;
  std::uint32_t nx = 0, ny = 0, nz = 0;
  std::uint32_t x_bits = 0, y_bits = 0, z_bits = 0;  ///< the threads along each axis
  std::uint32_t walk = 1;
  std::uint32_t x_bricks = 0, y_bricks = 0;
  std::uint32_t first = UINT32_MAX;  ///< the number of its first brick in the launch
};

/// Cuts the boxes that are not empty, and returns the threads that they take together.
Index cut_into_bricks(std::span<const Box> boxes, const BrickShape& shape, std::span<Bricks> cut);

template <class Function, std::size_t MostBoxes>
struct BrickThread {
  Function function;
  Kokkos::Array<Bricks, MostBoxes> boxes;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index n) const {
    auto brick = static_cast<std::uint32_t>(n >> block_bits);
    // An index that varies would make the GPU copy all parameters to its slow local memory.
    Bricks b = boxes[0];
    for (std::size_t next = 1; next < MostBoxes; ++next) {
      if (brick < boxes[next].first) break;
      b = boxes[next];
    }
    brick -= b.first;
    const auto thread = static_cast<std::uint32_t>(n) % block_threads;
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

/// Calls `function(i, j, k)` for each index of the boxes, in one launch, and does not wait for
/// that.
template <std::size_t MostBoxes, class Function>
void launch_on_boxes(std::string_view label, std::span<const Box> boxes, const BrickShape& shape,
                     const Function& function) {
  BrickThread<Function, MostBoxes> thread{function, {}};
  const Index threads = cut_into_bricks(boxes, shape, {thread.boxes.data(), MostBoxes});
  launch_threads(label, threads, thread);
}

template <class Function>
void launch_on_device(std::string_view label, const Box& box, const Function& function) {
  launch_on_boxes<1>(label, {&box, 1}, {}, function);
}

}  // namespace halocart::detail
