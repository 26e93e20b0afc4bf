#pragma once

#include <cstdint>

#include <halocart/stencil/apply.hpp>

namespace halocart {
namespace detail {

template <class Kernel, class... Arguments>
void advance_kernel(std::string_view label, std::int64_t steps, const Kernel& kernel,
                    const Arguments&... arguments) {
  const std::array<Argument, sizeof...(arguments)> plain{arguments...};
  advance_steps({label, nullptr, plain, compile(kernel, arguments...)}, steps);
}

template <class T, class... Given, std::size_t... I>
void advance_last(std::string_view label, std::int64_t steps, const Typed<In<T>>& u,
                  const Typed<Out<T>, Use::overwritten>& next,
                  const std::tuple<const Given&...>& given, std::index_sequence<I...> /*further*/) {
  const auto& kernel = std::get<sizeof...(I)>(given);
  if constexpr (std::is_invocable_v<
                    decltype(kernel), In<T>, Out<T>,
                    ParameterOf<std::tuple_element_t<I, std::tuple<Given...>>>...>) {
    advance_kernel(label, steps, kernel, u, next, std::get<I>(given)...);
  } else {
    advance_kernel(label, steps, kernel, u, std::get<I>(given)..., next);
  }
}

}  // namespace detail

/// `advance(label, steps, u, next, shape, further..., kernel)` equals that many rounds of
///
///     apply(label, read(u, shape), write(next), further..., kernel);
///     swap_values(u, next);
///
/// bit for bit. It is the Program of those two stages. The further arguments are `read`,
/// `position` and `table`. The kernel's `Out<T>` may also be its last parameter, and it must have
/// no effect beside setting that. Collective; after the first call it waits for neighbours only.
template <class T, class First, class... Rest>
void advance(std::string_view label, std::int64_t steps, const Field<T>& u, const Field<T>& next,
             const Shape& shape, const First& first, const Rest&... rest) {
  detail::advance_last(label, steps, read(u, shape), write(next), std::tie(first, rest...),
                       std::index_sequence_for<Rest...>{});
}

}  // namespace halocart
