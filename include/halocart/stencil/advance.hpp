#pragma once

#include <cstdint>

#include <halocart/stencil/apply.hpp>

namespace halocart {
namespace detail {

template <class Kernel, class... Parameters, Use... Uses>
void advance_kernel(std::string_view label, std::int64_t steps, const Kernel& kernel,
                    const Typed<Parameters, Uses>&... arguments) {
  static_assert(sizeof...(arguments) <= max_arguments, "a stencil takes up to 32 arguments");
  static_assert(std::is_invocable_v<const Kernel&, Parameters...>,
                "the kernel needs In<T> for u, Out<T> for next, and one parameter for each further "
                "argument");
  using Loops =
      Traversal<Kernel, std::index_sequence_for<Parameters...>, Typed<Parameters, Uses>...>;
  const std::array<Argument, sizeof...(arguments)> plain{arguments...};
  CompiledKernel compiled{&kernel, &Loops::run, Loops::chunk, {}};
  if constexpr (Loops::can_tile_time) compiled.run_plane = &Loops::run_plane;
  advance_steps(label, steps, plain, compiled);
}

template <class Parameter, Use Used>
Parameter parameter_of(const Typed<Parameter, Used>& argument);

template <class T, class... Given, std::size_t... I>
void advance_last(std::string_view label, std::int64_t steps, const Typed<In<T>>& u,
                  const Typed<Out<T>, Use::overwritten>& next,
                  const std::tuple<const Given&...>& given, std::index_sequence<I...> /*further*/) {
  const auto& kernel = std::get<sizeof...(I)>(given);
  if constexpr (std::is_invocable_v<decltype(kernel), In<T>, Out<T>,
                                    decltype(parameter_of(std::get<I>(given)))...>) {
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
/// bit for bit. Where it pays, it takes several steps in one pass through memory, with one
/// exchange. The further arguments are `read` and `position`. The kernel's `Out<T>` may also be its
/// last parameter. It may be called for a point more than once, so it must have no other effect.
/// Collective; after the first call it waits for neighbours only.
template <class T, class First, class... Rest>
void advance(std::string_view label, std::int64_t steps, const Field<T>& u, const Field<T>& next,
             const Shape& shape, const First& first, const Rest&... rest) {
  detail::advance_last(label, steps, read(u, shape), write(next), std::tie(first, rest...),
                       std::index_sequence_for<Rest...>{});
}

}  // namespace halocart
