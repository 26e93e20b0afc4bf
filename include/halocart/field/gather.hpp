#pragma once

// Between a field and an array on one rank. The array has no gaps, with x fastest and the component
// slowest. It may hold more than 2^31 values.

#include <span>
#include <type_traits>
#include <vector>

#include <halocart/field/field.hpp>

namespace halocart {

/// The values in a box of global indices on `root`, and nothing on the other ranks. Collective.
template <class T>
std::vector<T> gather(const Field<T>& field, const Box& box, int root = 0) {
  std::vector<T> values;
  detail::gather(detail::state_of(field), box, root, [&](Index count) -> void* {
    values.resize(count);
    return values.data();
  });
  return values;
}

/// All values on `root`, and nothing on the other ranks. Collective.
template <class T>
std::vector<T> gather(const Field<T>& field, int root = 0) {
  return gather(field, field.domain(), root);
}

/// Sets the whole field from `values`, which only `root` needs to give. Collective.
template <class T>
void scatter(const Field<T>& field, std::type_identity_t<std::span<const T>> values, int root = 0) {
  detail::scatter(detail::state_of(field), values.data(), std::ssize(values), root);
}

}  // namespace halocart
