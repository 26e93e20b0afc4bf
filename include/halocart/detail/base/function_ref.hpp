#pragma once

// Passes a lambda to compiled code without copying it.

#include <concepts>
#include <type_traits>
#include <utility>

namespace halocart::detail {

template <class Signature>
class FunctionRef;

/// A reference to a callable. Unlike std::function it never allocates, so it may be made at every
/// step. It must not outlive the callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace halocart::detail
