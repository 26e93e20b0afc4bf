#pragma once

// The arguments of `apply` and `reduce`. Each gives the kernel one parameter, and refers to its
// field, list or result without keeping it alive.

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <halocart/base/error.hpp>
#include <halocart/detail/stencil/sweep.hpp>
#include <halocart/field/field.hpp>
#include <halocart/stencil/accessors.hpp>

namespace halocart {
namespace detail {

/// What the loops do with an argument's value, beside handing it to the kernel.
enum class Use : std::uint8_t {
  plain,
  by_component,  ///< `read`, with a shape for each component
  overwritten,   ///< `write`: it may be stored past the cache
  term,          ///< of a reduction: it starts as the identity
};

/// An argument that gives the kernel a `Parameter`.
template <class Parameter, Use = Use::plain>
struct Typed : Argument {};

template <class Given>
inline constexpr bool is_term = false;
template <class Parameter>
inline constexpr bool is_term<Typed<Parameter, Use::term>> = true;

/// Keeps `apply`, which waits for neighbours only, apart from `reduce`, which waits for all ranks.
template <bool Reduces, class... Given>
constexpr void require_terms() {
  constexpr bool any = (is_term<Given> || ...);
  static_assert(Reduces || !any, "sum_into, min_into and max_into are for reduce");
  static_assert(!Reduces || any, "reduce needs sum_into, min_into or max_into; or use apply");
}

/// The `Parameter` of `per_round`, for which the kernel gets a T.
template <class T>
struct RoundValue {};

/// The `Parameter` of a table along an axis, for which the kernel gets a T.
template <class T>
struct ProfileValue {};

/// Its bytes can be copied to a device.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// A std::array, a std::vector or a std::span.
template <class Values>
concept List = requires(const Values& values) { std::span(values); };

template <List Values>
Argument table_of(const Values& values, int axis) {
  static_assert(Plain<typename Values::value_type>, "a table holds numbers, or plain structs");
  return {.role = Role::table,
          .kept_axis = axis,
          .table = std::as_bytes(std::span(values)),
          .entries = static_cast<Index>(values.size())};
}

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

/// The same with a list of shapes, one for each component. Only the ghosts that a component's own
/// shape reaches are exchanged.
template <class T, detail::List Shapes>
detail::Typed<In<T>, detail::Use::by_component> read(const Field<T>& field, const Shapes& shapes) {
  return {detail::read_by_component(detail::state_of(field), shapes)};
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

/// A `Lookup<T>` of a list in host memory, wherever the kernel runs. A Program keeps a copy.
template <detail::List Values>
detail::Typed<Lookup<typename Values::value_type>> table(const Values& values) {
  return {detail::table_of(values, -1)};
}

/// A T: the entry for the point's global index along `axis`. The list has one for each such index.
template <detail::List Values>
detail::Typed<detail::ProfileValue<typename Values::value_type>> table(const Values& values,
                                                                       AnyAxis axis) {
  return {detail::table_of(values, detail::checked_number("table", axis))};
}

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
detail::Typed<Out<T>, detail::Use::term> sum_into(std::vector<T>& profile, AnyAxis kept) {
  return detail::reduction<T>(detail::Role::sum, &profile,
                              detail::checked_number("sum_into", kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> min_into(std::vector<T>& profile, AnyAxis kept) {
  return detail::reduction<T>(detail::Role::min, &profile,
                              detail::checked_number("min_into", kept));
}
template <detail::Reducible T>
detail::Typed<Out<T>, detail::Use::term> max_into(std::vector<T>& profile, AnyAxis kept) {
  return detail::reduction<T>(detail::Role::max, &profile,
                              detail::checked_number("max_into", kept));
}

}  // namespace halocart
