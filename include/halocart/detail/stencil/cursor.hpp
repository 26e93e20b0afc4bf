#pragma once

// A cursor is one argument's place in a row, and makes the kernel's parameter for the points after
// it. Rows that come from memory are walked in chunks of W points: `begin_chunk` gives the cursor
// to run the kernel with, and `end_chunk` follows it.

#include <array>
#include <cstring>
#include <limits>
#include <type_traits>

#include <halocart/detail/stencil/streaming.hpp>
#include <halocart/stencil/arguments.hpp>

namespace halocart::detail {

/// The term that leaves the result of a reduction as it is.
template <Reducible T>
struct Identity {
  using Limits = std::numeric_limits<T>;
  static constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T lowest = Limits::has_infinity ? -highest : Limits::lowest();

  KOKKOS_FORCEINLINE_FUNCTION static T of(Role role) {
    if (role == Role::sum) return 0;
    return role == Role::min ? T{highest} : T{lowest};
  }
};

template <template <class> class Accessor, class T, Use Used>
struct Cursor<Typed<Accessor<T>, Used>> {
  static constexpr bool overwritten = Used == Use::overwritten;
  /// The points in a cache line.
  static constexpr int line = cache_line / sizeof(T);
  static constexpr bool is_complex_valued = is_complex<T>;

  /// Where a chunk of an overwritten field is computed before it is streamed out.
  template <int W>
  struct alignas(cache_line) Stage {
    Stage() {}  // NOLINT(modernize-use-equals-default): that would clear the values
    std::array<T, overwritten ? W * max_streamed_components : 1> values;
  };

  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& where, const PositionTable& /*positions*/, Index i,
                                     Index j, Index k, const Guard* watcher = nullptr)
      : first(static_cast<T*>(where.base) +
              (where.bias + i + j * where.steps.y + k * where.steps.z)),
        slot(where),
        guard(watcher) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Accessor<T> at(Index n) const {
    if constexpr (std::is_same_v<Accessor<T>, In<T>>) {
      constexpr bool has_shapes = Used == Use::by_component;
      return {first + n, slot.steps, has_shapes && guard != nullptr ? guard->by_component : guard,
              has_shapes};
    } else {
      // The compiler drops this store where the kernel always assigns.
      if constexpr (Used == Use::term) first[n] = Identity<T>::of(slot.role);
      return {first + n, slot.steps.component, guard};
    }
  }

  /// `rows` and `planes` lead to the row that the traversal takes next.
  template <int W>
  [[gnu::always_inline]] Cursor begin_chunk(Index n, Index rows, Index planes,
                                            Stage<W>& stage) const {
    Cursor chunk = *this;
    chunk.first += n;
    if (overwritten && slot.streamed) {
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
    if constexpr (overwritten) {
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
  const Guard* guard;
};

/// What the cursors have in common that read no field, and so need no chunks. `Self` has
/// `move(n)`, which takes it `n` points further.
template <class Self, class T>
struct CursorWithoutField {
  static constexpr int line = 1;
  static constexpr bool is_complex_valued = is_complex<T>;

  template <int W>
  struct Stage {};

  template <int W>
  [[gnu::always_inline]] Self begin_chunk(Index n, Index /*rows*/, Index /*planes*/,
                                          Stage<W>& /*stage*/) const {
    Self chunk = static_cast<const Self&>(*this);
    chunk.move(n);
    return chunk;
  }

  template <int W>
  void end_chunk(Index /*n*/, const Stage<W>& /*stage*/) const {}

 private:
  friend Self;
  CursorWithoutField() = default;
};

template <>
struct Cursor<Typed<Position>> : CursorWithoutField<Cursor<Typed<Position>>, Position> {
  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& /*where*/, const PositionTable& table, Index x,
                                     Index y, Index z, const Guard* /*guard*/ = nullptr)
      : positions(table), i(x), j(y), k(z) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Position at(Index n) const {
    return positions.at(i + n, j, k);
  }
  void move(Index n) { i += n; }

  const PositionTable& positions;
  Index i, j, k;
};

template <class T>
struct Cursor<Typed<RoundValue<T>>> : CursorWithoutField<Cursor<Typed<RoundValue<T>>>, T> {
  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& where, const PositionTable& /*positions*/,
                                     Index /*i*/, Index /*j*/, Index /*k*/,
                                     const Guard* /*guard*/ = nullptr) {
    memcpy(static_cast<void*>(&value), &where.steps, sizeof(T));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T at(Index /*n*/) const { return value; }
  void move(Index /*n*/) {}

  T value{};
};

template <class T>
struct Cursor<Typed<Lookup<T>>> : CursorWithoutField<Cursor<Typed<Lookup<T>>>, T> {
  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& where, const PositionTable& /*positions*/,
                                     Index /*i*/, Index /*j*/, Index /*k*/,
                                     const Guard* guard = nullptr)
      : entries(static_cast<const T*>(where.base), where.components, guard) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lookup<T> at(Index /*n*/) const { return entries; }
  void move(Index /*n*/) {}

  Lookup<T> entries;
};

template <class T>
struct Cursor<Typed<ProfileValue<T>>> : CursorWithoutField<Cursor<Typed<ProfileValue<T>>>, T> {
  KOKKOS_FORCEINLINE_FUNCTION Cursor(const Slot& where, const PositionTable& /*positions*/, Index i,
                                     Index j, Index k, const Guard* /*guard*/ = nullptr)
      : step(where.steps.component),
        first(static_cast<const T*>(where.base) +
              (where.bias + i * step + j * where.steps.y + k * where.steps.z)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T at(Index n) const { return first[n * step]; }
  void move(Index n) { first += n * step; }

  Index step;
  const T* first;
};

}  // namespace halocart::detail
