#pragma once

#include "base/buffer.hpp"
#include "support/mpi_test.hpp"

/// The block and its ghosts, in global indices.
inline hc::Box with_ghosts(const hc::AnyField& field) {
  hc::Box box = field.block();
  for (int axis = 0; axis < 3; ++axis) {
    box.lower[axis] -= field.halo()[axis];
    box.upper[axis] += field.halo()[axis];
  }
  return box;
}

/// How many of this rank's values and ghosts differ from `expected(i, j, k, component)`.
template <class T, class Expected>
int wrong_ghosts(const hc::Field<T>& field, const Expected& expected) {
  const auto view = field.view();
  const auto strides = field.strides();
  const hc::Box box = with_ghosts(field);
  std::vector<T> copy;
  copy.resize(1 + (box.extent(0) - 1) + (box.extent(1) - 1) * strides[1] +
              (box.extent(2) - 1) * strides[2] + (field.components() - 1) * strides[3]);
  hc::detail::copy_to_host(copy.data(), view.data(), static_cast<Index>(copy.size() * sizeof(T)));
  int wrong = 0;
  for (int c = 0; c < field.components(); ++c) {
    for_each_index(box, [&](Index i, Index j, Index k) {
      const auto at = (i - box.lower[0]) * view.stride(0) + (j - box.lower[1]) * view.stride(1) +
                      (k - box.lower[2]) * view.stride(2) + c * view.stride(3);
      wrong += same_bits(copy[at], hc::detail::convert<T>(expected(i, j, k, c))) ? 0 : 1;
    });
  }
  return wrong;
}

/// The labels of a field that repeats on every axis.
inline auto wrapped_labels(const hc::Index3& cells) {
  return [cells](Index i, Index j, Index k, int c) {
    const auto wrap = [](Index index, Index count) { return (index % count + count) % count; };
    return label_of(wrap(i, cells[0]), wrap(j, cells[1]), wrap(k, cells[2]), c);
  };
}
