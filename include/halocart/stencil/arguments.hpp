#pragma once

// The arguments of `apply` and `reduce`. Each gives the kernel one parameter, and refers to its
// field or result without keeping it alive.

#include <concepts>
#include <cstdint>
#include <vector>

#include <halocart/field/field.hpp>
#include <halocart/stencil/accessors.hpp>
#include <halocart/stencil/sweep.hpp>

namespace halocart {
namespace detail {

/// An argument that gives the kernel a `Parameter`. `Overwritten` marks `write`.
template <class Parameter, bool Overwritten = false>
struct Typed : Argument {};

template <class T>
concept Reducible = std::same_as<T, double> || std::same_as<T, std::int64_t>;

template <class T>
Typed<Out<T>> reduction(Role role, void* result, int kept_axis) {
  return {{role, nullptr, {}, result, std::integral<T>, kept_axis}};
}

}  // namespace detail

/// An `In<T>` that may be read at the offsets of `shape`.
template <class T>
detail::Typed<In<T>> read(const Field<T>& field, const Shape& shape = {}) {
  return {{detail::Role::read, &detail::state_of(field), shape}};
}

/// An `Out<T>`. The kernel assigns every component and reads none.
template <class T>
detail::Typed<Out<T>, true> write(const Field<T>& field) {
  return {{detail::Role::write, &detail::state_of(field)}};
}

/// An `Out<T>` whose old value may be read.
template <class T>
detail::Typed<Out<T>> update(const Field<T>& field) {
  return {{detail::Role::update, &detail::state_of(field)}};
}

/// The point's `Position`.
inline detail::Typed<Position> position() { return {{detail::Role::position}}; }

// Each of these gives an `Out<double>` or `Out<std::int64_t>`, to which the kernel assigns the
// point's term. With a vector and an axis there is one result for each index along that axis.

template <detail::Reducible T>
detail::Typed<Out<T>> sum_into(T& result) {
  return detail::reduction<T>(detail::Role::sum, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>> min_into(T& result) {
  return detail::reduction<T>(detail::Role::min, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>> max_into(T& result) {
  return detail::reduction<T>(detail::Role::max, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>> sum_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::sum, &profile, static_cast<int>(kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>> min_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::min, &profile, static_cast<int>(kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>> max_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::max, &profile, static_cast<int>(kept));
}

}  // namespace halocart
