#pragma once

#include <array>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <halocart/detail/stencil/traversal.hpp>

namespace halocart {
namespace detail {

/// `given` has the arguments, and then the kernel.
template <bool Reduces, class... Given, std::size_t... I>
void run_last(std::string_view label, const Box* box, const std::tuple<const Given&...>& given,
              std::index_sequence<I...> /*arguments*/) {
  static_assert(
      (std::derived_from<std::tuple_element_t<I, std::tuple<Given...>>, Argument> && ...),
      "before the kernel come read, write, update, position, table and reductions; per_round "
      "and every are for a Program");
  require_terms<Reduces, Given...>();
  const std::array<Argument, sizeof...(I)> arguments{std::get<I>(given)...};
  sweep({label, box, arguments, compile(std::get<sizeof...(I)>(given), std::get<I>(given)...)});
}

}  // namespace detail

/// `apply(label, arguments..., kernel)` runs the kernel at every point of the written fields. The
/// arguments are `read`, `write`, `update`, `position` and `table`, up to 32 of them, and the
/// kernel has one parameter for each. Stale ghosts are exchanged while the interior is computed. A
/// kernel that goes beyond what its arguments declare is an Error in its first call, and aborts the
/// job in a later one. Collective; after the first call it waits for neighbours only.
template <std::derived_from<detail::Argument> First, class... Rest>
void apply(std::string_view label, const First& first, const Rest&... rest) {
  detail::run_last<false>(label, nullptr, std::tie(first, rest...),
                          std::index_sequence_for<Rest...>{});
}

/// The same, at the points in a box of global indices only.
template <class First, class... Rest>
void apply(std::string_view label, const Box& box, const First& first, const Rest&... rest) {
  detail::run_last<false>(label, &box, std::tie(first, rest...),
                          std::index_sequence_for<Rest...>{});
}

/// As `apply`, with `sum_into`, `min_into` or `max_into` among the arguments. Where no field is
/// written, the points are those of the first one. A sum is exact, then rounded once, and NaN
/// propagates. Every rank gets the results. Collective.
template <std::derived_from<detail::Argument> First, class... Rest>
void reduce(std::string_view label, const First& first, const Rest&... rest) {
  detail::run_last<true>(label, nullptr, std::tie(first, rest...),
                         std::index_sequence_for<Rest...>{});
}

/// The same, over a box of global indices.
template <class First, class... Rest>
void reduce(std::string_view label, const Box& box, const First& first, const Rest&... rest) {
  detail::run_last<true>(label, &box, std::tie(first, rest...), std::index_sequence_for<Rest...>{});
}

}  // namespace halocart
