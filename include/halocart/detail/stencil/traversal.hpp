#pragma once

// The loops around a kernel: the only code that is compiled again for each one.

#include <algorithm>
#include <cstddef>
#include <utility>

#include <halocart/detail/base/for_each_point.hpp>
#include <halocart/detail/stencil/cursor.hpp>
#include <halocart/detail/stencil/loop_marks.hpp>
#include <halocart/detail/stencil/prefetcher.hpp>

namespace halocart::detail {

template <class Kernel, class Indices, class... Arguments>
struct Traversal;

/// It is also the functor for one point. Each loop works on a local copy of it, so the compiler
/// knows that no store changes the kernel's captures or a stride.
template <class Kernel, std::size_t... I, class... Arguments>
struct Traversal<Kernel, std::index_sequence<I...>, Arguments...> {
  /// Whole cache lines of every field.
  static constexpr int line = std::max({Cursor<Arguments>::line...});
  static constexpr int chunk = std::clamp(2 * line, 16, 64);

  static constexpr bool has_complex_field = (Cursor<Arguments>::is_complex_valued || ...);

  /// The functor for one point under guard.
  struct Guarded {
    Traversal loops;
    Kokkos::Array<Guard, sizeof...(I)> guards;

    static Guarded of(const Tile& tile) { return {Traversal::of(tile), {{tile.guards[I]...}}}; }

    HALOCART_CALLS_KERNEL void operator()(Index i, Index j, Index k) const {
      loops.visit(0, Cursor<Arguments>(loops.slots[I], loops.positions, i, j, k, &guards[I])...);
    }
  };

  static void run(const Tile& tile) {
    if constexpr (has_device_paths) {
      if (fields_on_device() && tile.guards != nullptr)
        return launch_on_device(tile.label, tile.box, Guarded::of(tile));
      if (fields_on_device()) {
        return launch_on_boxes<6>(tile.label,
                                  tile.boxes.empty() ? std::span(&tile.box, 1) : tile.boxes,
                                  tile.bricks, of(tile));
      }
    }
    if constexpr (!gpu_build) tile.guards != nullptr ? run_guarded(tile) : run_on_host(tile);
  }

  HALOCART_GUARDED_LOOP static void run_guarded(const Tile& tile) {
    const Guarded self = Guarded::of(tile);
    const Box box = tile.box;
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
        for (Index i = box.lower[0]; i < box.upper[0]; ++i) self(i, j, k);
      }
    }
  }

  static void run_on_host(const Tile& tile) {
    if constexpr (has_complex_field && HALOCART_FUSES_COMPLEX_PRODUCTS) {
      if (tile.lanes != nullptr) *tile.lanes = 1;
      loop_unfused_over(tile.box, of(tile));
    } else {
      tile.chunked ? run_chunked_rows(tile, typename Cursor<Arguments>::template Stage<chunk>{}...)
                   : run_rows(tile, tile.box, tile.ahead);
    }
  }

  HALOCART_CALLS_KERNEL void operator()(Index i, Index j, Index k) const {
    visit(0, Cursor<Arguments>(slots[I], positions, i, j, k)...);
  }

  /// A function of its own, so that the parameters are no variables of the vector loop; g++ would
  /// turn those into arrays.
  HALOCART_CALLS_KERNEL void visit(Index n, const Cursor<Arguments>&... cursors) const {
    kernel(cursors.at(n)...);
  }

  static Traversal of(const Tile& tile) {
    return {*static_cast<const Kernel*>(tile.kernel), {{tile.slots[I]...}}, *tile.positions};
  }

  void run_points(Index count, const Cursor<Arguments>&... cursors) const {
    HALOCART_VECTOR_ROW
    for (Index n = 0; n < count; ++n) visit(n, cursors...);
  }

  HALOCART_FAST_LOOP static void run_rows(const Tile& tile, const Box box,
                                          std::span<const Prefetch> ahead = {}) {
    const Traversal self = of(tile);
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      Prefetcher prefetcher(ahead, box.extent(1));
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
        prefetcher.step();
        self.run_points(box.extent(0),
                        Cursor<Arguments>(self.slots[I], self.positions, box.lower[0], j, k)...);
      }
    }
  }

  /// Returns the loop's lanes; see HALOCART_COUNTED_ROW.
  [[nodiscard]] int run_chunk(const Cursor<Arguments>&... cursors) const {
    int lanes = 0;
    Index count = chunk;  // NOLINT(misc-const-correctness)
#ifdef HALOCART_GCC
    // Hidden from the compiler, which would unroll a large kernel until it overflows the CPU's
    // cache of instructions. It still knows that no point is left over.
    asm("" : "+r"(count));
    if (count < chunk || count % chunk != 0) __builtin_unreachable();
    count &= -Index{chunk};
#endif
    HALOCART_COUNTED_ROW
    for (Index n = 0; n < count; ++n) visit(n, cursors...);
    return lanes;
  }

  template <class... Stages>
  int run_chunks(Index count, Index rows, Index planes, const Cursor<Arguments>&... cursors,
                 Stages&... stages) const {
    int lanes = 0;
    for (Index n = 0; n < count; n += chunk) {
      lanes = run_chunk(cursors.template begin_chunk<chunk>(n, rows, planes, stages)...);
      (cursors.template end_chunk<chunk>(n, stages), ...);
    }
    return lanes;
  }

  /// Prefetches while it computes, and streams the results out.
  template <class... Stages>
  HALOCART_FAST_LOOP static void run_chunked_rows(const Tile& tile, Stages&&... stages) {
    const Traversal self = of(tile);
    const Box box = tile.box;
    const Index first = std::min((box.lower[0] + chunk - 1) / chunk * chunk, box.upper[0]);
    const Index last = std::max(box.upper[0] / chunk * chunk, first);
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      Prefetcher prefetcher(tile.ahead, box.extent(1));
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
        prefetcher.step();
        const bool wraps = j + 1 == box.upper[1];

        const Index ahead = tile.fetches_next_row ? 1 : 0;
        const int lanes = self.template run_chunks<Stages...>(
            last - first, ahead * (wraps ? box.lower[1] - j : 1), wraps ? ahead : 0,
            Cursor<Arguments>(self.slots[I], self.positions, first, j, k)..., stages...);
        if (tile.lanes != nullptr && first < last) *tile.lanes = lanes;
      }
      // The rows' ends, while they are still in the cache.
      if (box.lower[0] < first)
        run_rows(tile, {{box.lower[0], box.lower[1], k}, {first, box.upper[1], k + 1}});
      if (last < box.upper[0])
        run_rows(tile, {{last, box.lower[1], k}, {box.upper[0], box.upper[1], k + 1}});
    }
  }

  Kernel kernel;
  Kokkos::Array<Slot, sizeof...(I)> slots;
  PositionTable positions;
};

/// What the kernel gets for an argument.
template <class Argument>
using ParameterOf = decltype(std::declval<Cursor<Argument>>().at(0));

/// Compiles the loops around a kernel, which must outlive the result.
template <class Kernel, class... Parameters, Use... Uses>
CompiledKernel compile(const Kernel& kernel, const Typed<Parameters, Uses>&... /*arguments*/) {
  static_assert(sizeof...(Uses) >= 1 && sizeof...(Uses) <= max_arguments,
                "a stencil takes 1 to 32 arguments before its kernel");
  static_assert(std::is_invocable_v<const Kernel&, ParameterOf<Typed<Parameters, Uses>>...>,
                "the kernel needs one parameter for each argument: In<T> for read, Out<T> for "
                "write, update and reductions, Position for position, Lookup<T> for table");
  using Loops =
      Traversal<Kernel, std::index_sequence_for<Parameters...>, Typed<Parameters, Uses>...>;
  std::span<const std::byte> captures;
  if constexpr (alignof(Kernel) >= alignof(void*)) captures = std::as_bytes(std::span(&kernel, 1));
  return {&kernel, &Loops::run, Loops::chunk, captures};
}

}  // namespace halocart::detail
