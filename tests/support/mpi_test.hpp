#pragma once

#include <array>
#include <initializer_list>
#include <vector>

#include <halocart/halocart.hpp>

#include "support/bits.hpp"
#include "support/errors.hpp"

namespace hc = halocart;
using hc::Index;
using Ranks = std::array<int, 3>;

/// Runs `test` once for each split, on as many of the job's 12 ranks as that has. A job of another
/// size names it in HALOCART_TEST_RANKS, and leaves out the splits that are too large.
void on_splits(std::initializer_list<Ranks> splits, void (*test)(MPI_Comm, Ranks));

/// A test whose body has `comm` and `ranks`. It is a free function, since nvcc takes no kernels in
/// GoogleTest's private ones. Use EXPECT, never ASSERT: a rank that leaves early hangs the others.
// NOLINTBEGIN(readability-identifier-naming): the function has the name of its test
#define MPI_TEST(suite, name, ...)                      \
  void name(MPI_Comm comm, Ranks ranks);                \
  TEST(suite, name) { on_splits({__VA_ARGS__}, name); } \
  void name(MPI_Comm comm, [[maybe_unused]] Ranks ranks)
// NOLINTEND(readability-identifier-naming)

inline constexpr std::array all_locations{
    hc::Location::cell,   hc::Location::x_face, hc::Location::y_face, hc::Location::z_face,
    hc::Location::x_edge, hc::Location::y_edge, hc::Location::z_edge, hc::Location::node};

/// Calls `visit(i, j, k)` in the order of memory.
template <class Visit>
void for_each_index(const hc::Box& box, const Visit& visit) {
  for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
    for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
      for (Index i = box.lower[0]; i < box.upper[0]; ++i) visit(i, j, k);
    }
  }
}

/// Tells every index and component apart, and is exact as a float.
KOKKOS_INLINE_FUNCTION double label_of(Index i, Index j, Index k, int component = 0) {
  return static_cast<double>(1 + i + 100 * j + 10'000 * k + Index{1'000'000} * component);
}

/// Numbers from -1 to 1 that use all their bits, so that any change of rounding shows.
KOKKOS_INLINE_FUNCTION double noise_at(Index i, Index j, Index k, int component = 0) {
  const auto label = static_cast<Index>(label_of(i, j, k, component));
  return static_cast<double>((label * label * 7919 + label) % 10'007) / 5003 - 1;
}

struct Labels {
  KOKKOS_INLINE_FUNCTION double operator()(hc::Position p, int c) const {
    return label_of(p.i, p.j, p.k, c);
  }
};
struct Noise {
  KOKKOS_INLINE_FUNCTION double operator()(hc::Position p, int c) const {
    return noise_at(p.i, p.j, p.k, c);
  }
};

/// All values on every rank, x fastest and the component slowest.
template <class T>
std::vector<T> all_values(const hc::Field<T>& field) {
  std::vector<T> values = hc::gather(field);
  values.resize(field.domain().count() * field.components());
  MPI_Bcast(values.data(), static_cast<int>(values.size() * sizeof(T)), MPI_BYTE, 0,
            field.grid().comm());
  return values;
}

/// How many of the field's values differ, in any bit, from `expected(i, j, k, component)`.
template <class T, class Expected>
int wrong_values(const hc::Field<T>& field, const Expected& expected) {
  const std::vector<T> values = all_values(field);
  auto value = values.begin();
  int wrong = 0;
  for (int c = 0; c < field.components(); ++c) {
    for_each_index(field.domain(), [&](Index i, Index j, Index k) {
      wrong += same_bits(*value++, hc::detail::convert<T>(expected(i, j, k, c))) ? 0 : 1;
    });
  }
  return wrong;
}
