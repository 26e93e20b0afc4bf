#pragma once

// The loops around a kernel: the only code that is compiled again for each one.

#include <algorithm>
#include <cstddef>
#include <utility>

#include <halocart/detail/base/for_each_point.hpp>
#include <halocart/detail/stencil/cursor.hpp>
#include <halocart/detail/stencil/prefetcher.hpp>

// With a sanitizer a kernel branches at every access, so inlining and vectorising it would only
// slow the build.
#if defined(__SANITIZE_ADDRESS__) || defined(__CUDACC__)
#define HALOCART_TILE_LOOP [[gnu::noinline]]
#define HALOCART_VECTOR_ROW
#else
#define HALOCART_TILE_LOOP [[gnu::noinline, gnu::flatten]]
#define HALOCART_VECTOR_ROW _Pragma("omp simd")
#endif

#if HALOCART_FUSES_COMPLEX_PRODUCTS && !defined(__SANITIZE_ADDRESS__)
#define HALOCART_GUARDED_LOOP HALOCART_UNFUSED
#else
#define HALOCART_GUARDED_LOOP HALOCART_TILE_LOOP
#endif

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

    KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
      loops.visit(0, Cursor<Arguments>(loops.slots[I], loops.positions, i, j, k, &guards[I])...);
    }
  };

  static void run(const Tile& tile) {
    if constexpr (has_device_paths) {
      if (fields_on_device() && tile.guards != nullptr)
        return launch_on_device(tile.label, tile.box, Guarded::of(tile));
      if (fields_on_device()) return launch_on_device(tile.label, tile.box, of(tile));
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
      loop_unfused_over(tile.box, of(tile));
    } else {
      tile.from_memory
          ? run_chunked_rows(tile, typename Cursor<Arguments>::template Stage<chunk>{}...)
          : run_rows(tile, tile.box, tile.ahead);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    visit(0, Cursor<Arguments>(slots[I], positions, i, j, k)...);
  }

  /// A function of its own, so that the parameters are no variables of the vector loop; g++ would
  /// turn those into arrays.
  KOKKOS_FORCEINLINE_FUNCTION void visit(Index n, const Cursor<Arguments>&... cursors) const {
    kernel(cursors.at(n)...);
  }

  static Traversal of(const Tile& tile) {
    return {*static_cast<const Kernel*>(tile.kernel), {{tile.slots[I]...}}, *tile.positions};
  }

  void run_points(Index count, const Cursor<Arguments>&... cursors) const {
    HALOCART_VECTOR_ROW
    for (Index n = 0; n < count; ++n) visit(n, cursors...);
  }

  HALOCART_TILE_LOOP static void run_rows(const Tile& tile, const Box box,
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

  template <class... Stages>
  void run_chunks(Index count, Index rows, Index planes, const Cursor<Arguments>&... cursors,
                  Stages&... stages) const {
    for (Index n = 0; n < count; n += chunk) {
      run_points(chunk, cursors.template begin_chunk<chunk>(n, rows, planes, stages)...);
      (cursors.template end_chunk<chunk>(n, stages), ...);
    }
  }

  /// Prefetches the next row while it computes this one, and streams the results out.
  template <class... Stages>
  HALOCART_TILE_LOOP static void run_chunked_rows(const Tile& tile, Stages... stages) {
    const Traversal self = of(tile);
    const Box box = tile.box;
    const Index first = std::min((box.lower[0] + chunk - 1) / chunk * chunk, box.upper[0]);
    const Index last = std::max(box.upper[0] / chunk * chunk, first);
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      Prefetcher prefetcher(tile.ahead, box.extent(1));
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
        prefetcher.step();
        const bool wraps = j + 1 == box.upper[1];

        self.template run_chunks<Stages...>(
            last - first, wraps ? box.lower[1] - j : 1, wraps ? 1 : 0,
            Cursor<Arguments>(self.slots[I], self.positions, first, j, k)..., stages...);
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
                "write, update and reductions, Position for position");
  using Loops =
      Traversal<Kernel, std::index_sequence_for<Parameters...>, Typed<Parameters, Uses>...>;
  std::span<const std::byte> captures;
  if constexpr (alignof(Kernel) >= alignof(void*)) captures = std::as_bytes(std::span(&kernel, 1));
  return {&kernel, &Loops::run, Loops::chunk, captures};
}

}  // namespace halocart::detail
