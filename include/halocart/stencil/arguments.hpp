#pragma once

// The arguments of `apply` and `reduce`. Each gives the kernel one parameter, and refers to its
// field or result without keeping it alive.

#include <concepts>
#include <cstdint>
#include <vector>

#include <halocart/detail/stencil/sweep.hpp>
#include <halocart/field/field.hpp>
#include <halocart/stencil/accessors.hpp>

namespace halocart {
namespace detail {

/// What the loops do with an argument's value, beside handing it to the kernel.
enum class Use : std::uint8_t {
  plain,
  overwritten,  ///< `write`: it may be stored past the cache
  term,         ///< of a reduction: it starts as the identity
};

/// An argument that gives the kernel a `Parameter`.
template <class Parameter, Use = Use::plain>
struct Typed : Argument {};

/// The `Parameter` of `per_round`, for which the kernel gets a T.
template <class T>
struct RoundValue {};

template <class T>
concept Reducible = std::same_as<T, double> || std::same_as<T, std::int64_t>;

template <class T>
Typed<Out<T>, Use::term> reduction(Role role, void* result, int kept_axis) {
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
detail::Typed<Out<T>, detail::Use::overwritten> write(const Field<T>& field) {
  return {{detail::Role::write, &detail::state_of(field)}};
}

/// An `Out<T>` whose old value may be read.
template <class T>
detail::Typed<Out<T>> update(const Field<T>& field) {
  return {{detail::Role::update, &detail::state_of(field)}};
}

/// The point's `Position`.
inline detail::Typed<Position> position() { return {{detail::Role::position}}; }

// Each of these gives an `Out<double>` or `Out<std::int64_t>`, for the point's term.
// The term starts as the value that changes nothing: 0, or the highest or lowest number. With a
// vector and an axis there is one result for each index along that axis.

template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> sum_into(T& result) {
  return detail::reduction<T>(detail::Role::sum, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> min_into(T& result) {
  return detail::reduction<T>(detail::Role::min, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> max_into(T& result) {
  return detail::reduction<T>(detail::Role::max, &result, -1);
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> sum_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::sum, &profile, static_cast<int>(kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> min_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::min, &profile, static_cast<int>(kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> max_into(std::vector<T>& profile, Axis kept) {
  return detail::reduction<T>(detail::Role::max, &profile, static_cast<int>(kept));
}

}  // namespace halocart
