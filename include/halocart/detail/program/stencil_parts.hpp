#pragma once

// Sorts what Program::apply is given, and takes the types off it.

#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <tuple>
#include <vector>

#include <halocart/detail/stencil/traversal.hpp>

namespace halocart {

struct Every;

namespace detail {

/// Writes the ValueBytes of a round.
using ValueOfRound = std::function<void(std::int64_t round, void* bytes)>;

template <class T>
struct PerRound {
  ValueOfRound value;
};

/// A stencil that owns its kernel.
struct StencilParts {
  std::vector<Argument> arguments;
  std::vector<ValueOfRound> values;  ///< one for each argument with the role `value`
  CompiledKernel kernel{};
  std::shared_ptr<const void> owner;                 ///< of the kernel's object
  std::function<void(std::int64_t round)> callback;  ///< may be empty
};

template <class Given>
inline constexpr bool is_argument = std::derived_from<Given, Argument>;
template <class T>
inline constexpr bool is_argument<PerRound<T>> = true;

template <class Parameter, Use Used>
Typed<Parameter, Used> add_argument(StencilParts& parts, const Typed<Parameter, Used>& argument) {
  parts.arguments.push_back(argument);
  return argument;
}

template <class T>
Typed<RoundValue<T>> add_argument(StencilParts& parts, const PerRound<T>& argument) {
  parts.values.push_back(argument.value);
  return add_argument(parts, Typed<RoundValue<T>>{{Role::value}});
}

/// `given` has the arguments, the kernel, and perhaps a callback and an Every. `Others` counts all
/// but that.
template <std::size_t Others, class Given, std::size_t... I>
StencilParts stencil_parts_of(const Given& given, std::index_sequence<I...> /*arguments*/) {
  constexpr std::size_t count = sizeof...(I);
  constexpr std::size_t rest = Others - count;
  static_assert(rest == 1 || rest == 2,
                "after the arguments come the kernel, a callback for reduce, and every");
  StencilParts parts;
  const std::tuple typed{add_argument(parts, std::get<I>(given))...};
  using Kernel = std::remove_cvref_t<std::tuple_element_t<count, Given>>;
  const auto kernel = std::make_shared<const Kernel>(std::get<count>(given));
  parts.kernel = compile(*kernel, std::get<I>(typed)...);
  parts.owner = kernel;
  if constexpr (rest == 2) parts.callback = std::get<count + 1>(given);
  return parts;
}

template <class... Given>
StencilParts stencil_parts(const Given&... given) {
  constexpr std::size_t others = (0 + ... + (std::same_as<Given, Every> ? 0 : 1));
  return stencil_parts_of<others>(
      std::tie(given...), std::make_index_sequence<(0 + ... + (is_argument<Given> ? 1 : 0))>{});
}

/// The last of `given` that is a T, or else `otherwise`.
template <class T, class... Given>
T last_of(T otherwise, const Given&... given) {
  const auto take = [&]<class One>(const One& one) {
    if constexpr (std::same_as<One, T>) otherwise = one;
  };
  (take(given), ...);
  return otherwise;
}

}  // namespace detail
}  // namespace halocart
