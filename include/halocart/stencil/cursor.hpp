#pragma once

// A cursor is one argument's place in a row, and makes the kernel's parameter for the points after
// it. Rows that come from memory are walked in chunks of W points: `begin_chunk` gives the cursor
// to run the kernel with, and `end_chunk` follows it.

#include <algorithm>
#include <array>
#include <type_traits>

#include <halocart/stencil/arguments.hpp>
#include <halocart/stencil/streaming.hpp>

namespace halocart::detail {

template <template <class> class Accessor, class T, bool Overwritten>
struct Cursor<Typed<Accessor<T>, Overwritten>> {
  /// The points in a cache line.
  static constexpr int line = cache_line / sizeof(T);
  static constexpr bool is_complex_valued = is_complex<T>;

  /// Where a chunk of an overwritten field is computed before it is streamed out.
  template <int W>
  struct alignas(cache_line) Stage {
    std::array<T, Overwritten ? W * max_streamed_components : 1> values;
  };

  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& where, const PositionTable& /*positions*/, Index i,
                                     Index j, Index k)
      : first(static_cast<T*>(where.base) +
              (where.bias + i + j * where.steps.y + k * where.steps.z)),
        slot(where) {}

  /// For a plane of a wavefront.
  [[gnu::always_inline]] Cursor in(const Ring& planes) const {
    Cursor cursor = *this;
    cursor.ring = planes;
    cursor.slot.prefetched = false;
    return cursor;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Accessor<T> at(Index n) const {
    if constexpr (std::is_same_v<Accessor<T>, In<T>>) {
      return {first + n, slot.steps, ring};
    } else {
      return {first + n, slot.steps};
    }
  }

  /// `rows` and `planes` lead to the row that the traversal takes next.
  template <int W>
  [[gnu::always_inline]] Cursor begin_chunk(Index n, Index rows, Index planes,
                                            Stage<W>& stage) const {
    Cursor chunk = *this;
    chunk.first += n;
    if (Overwritten && slot.streamed) {
      // A checked build marks the field's values, to see which ones the kernel leaves unassigned.
      for (int c = 0; checked && c < slot.components; ++c)
        std::copy_n(chunk.first + c * slot.steps.component, W, stage.values.data() + c * W);
      chunk.first = stage.values.data();
      chunk.slot.steps.component = W;
    } else if (slot.prefetched) {
      const T* ahead = chunk.first + slot.lead + rows * slot.steps.y + planes * slot.steps.z;
      prefetch<W>(ahead);
      for (int c = 1; c < slot.components; ++c) prefetch<W>(ahead + c * slot.steps.component);
    }
    return chunk;
  }

  template <int W>
  [[gnu::always_inline]] void end_chunk(Index n, const Stage<W>& stage) const {
    if constexpr (Overwritten) {
      if (!slot.streamed) return;
      stream<W * sizeof(T)>(first + n, stage.values.data());
      for (int c = 1; c < slot.components; ++c) {
        stream<W * sizeof(T)>(first + n + c * slot.steps.component, stage.values.data() + c * W);
      }
    }
  }

  template <int W>
  [[gnu::always_inline]] static void prefetch(const T* values) {
    for (int n = 0; n < W; n += line) __builtin_prefetch(values + n, 0, 2);
  }

  T* first;
  Slot slot;
  Ring ring{};
};

template <>
struct Cursor<Typed<Position>> {
  static constexpr int line = 1;
  static constexpr bool is_complex_valued = false;

  template <int W>
  struct Stage {};

  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& /*where*/, const PositionTable& table, Index x,
                                     Index y, Index z)
      : positions(table), i(x), j(y), k(z) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Position at(Index n) const {
    return wrapped ? positions.at_image(i + n, j, k) : positions.at(i + n, j, k);
  }

  /// A wavefront also visits points across a periodic seam.
  [[gnu::always_inline]] Cursor in(const Ring& /*planes*/) const {
    Cursor cursor = *this;
    cursor.wrapped = true;
    return cursor;
  }

  template <int W>
  [[gnu::always_inline]] Cursor begin_chunk(Index n, Index /*rows*/, Index /*planes*/,
                                            Stage<W>& /*stage*/) const {
    Cursor chunk = *this;
    chunk.i += n;
    return chunk;
  }

  template <int W>
  void end_chunk(Index /*n*/, const Stage<W>& /*stage*/) const {}

  const PositionTable& positions;
  Index i, j, k;
  bool wrapped = false;
};

}  // namespace halocart::detail
