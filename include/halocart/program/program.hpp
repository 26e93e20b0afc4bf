#pragma once

// A whole time step as a list of stages, to be run many times.

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <halocart/detail/program/stencil_parts.hpp>
#include <halocart/probe/probes.hpp>

namespace halocart {

/// The rounds `n` in which a stage runs: those with `n % period == remainder`.
struct Every {
  std::int64_t period = 1;
  std::int64_t remainder = 0;
};

/// A stage's last argument, to run it only in the rounds `first`, `first + period`, and so on.
/// `first` is less than `period`.
inline Every every(std::int64_t period, std::int64_t first = 0) { return {period, first}; }

/// An argument of Program::apply and Program::reduce. In round `n` the kernel gets the value of
/// `function(n)`, which runs on the host: a number, or a plain struct of up to 24 bytes.
template <std::invocable<std::int64_t> Function>
auto per_round(Function function) {
  using T = std::remove_cvref_t<std::invoke_result_t<Function&, std::int64_t>>;
  static_assert(detail::Plain<T> && sizeof(T) <= sizeof(detail::ValueBytes),
                "per_round takes a number, or a plain struct of up to 24 bytes; use several");
  return detail::PerRound<T>{[function = std::move(function)](std::int64_t n, void* bytes) mutable {
    const T value = function(n);
    std::memcpy(bytes, &value, sizeof(T));
  }};
}

/// `run(count)` leaves in every field, and hands to every callback, the bits of `count` rounds of
/// the free calls that its stages are named after. Where it pays, several stages and rounds share
/// one pass through memory.
///
/// Rounds go in windows of 64, and a `call` or the run's end ends one early. Amounts and
/// `per_round` values are asked for before their window, and results are delivered after it, in
/// order, on the calling thread. So only a `call` sees the fields as they are in its round.
///
/// It keeps its fields and probes alive, and copies its kernels and callbacks. A stage that the
/// free call would refuse is an Error when it is added. All of it is collective.
class Program {
 public:
  using Callback = std::function<void(std::int64_t round)>;
  /// Sets an amount for each point and component. They start as 0. A complex one is two numbers.
  using Amounts = std::function<void(std::int64_t round, std::span<double> amounts)>;
  /// Gets numbers in the order of Probes::sample. They last until it returns.
  using Values = std::function<void(std::int64_t round, std::span<const double> values)>;

  explicit Program(const Grid& grid);
  Program(Program&& other) noexcept;
  Program& operator=(Program&& other) noexcept;
  ~Program();

  /// `apply(label, arguments..., kernel)`, with `every` at the end if you wish.
  template <class... Given>
  void apply(std::string_view label, const Given&... given) {
    add_stencil<false>(label, nullptr, given...);
  }
  /// The same, at the points in a box of global indices only.
  template <class... Given>
  void apply(std::string_view label, const Box& box, const Given&... given) {
    add_stencil<false>(label, &box, given...);
  }

  /// `reduce(label, arguments..., kernel, callback)`. Just before `callback(n)`, the variables of
  /// `sum_into`, `min_into` and `max_into` get the results of round `n`. They must outlive the
  /// runs.
  template <class... Given>
  void reduce(std::string_view label, const Given&... given) {
    add_stencil<true>(label, nullptr, given...);
  }
  template <class... Given>
  void reduce(std::string_view label, const Box& box, const Given&... given) {
    add_stencil<true>(label, &box, given...);
  }

  void swap_values(const AnyField& a, const AnyField& b, Every when = {});

  void inject(const Probes& sources, const AnyField& field, Amounts amounts, Every when = {});
  void inject(const Probes& sources, const AnyField& field, const AnyField& scale, Amounts amounts,
              Every when = {});

  void sample(const Probes& probes, const FieldList& fields, Values use, Every when = {});
  void sample_owned(const Probes& probes, const FieldList& fields, Values use, Every when = {});

  /// Calls `function(n)` with everything before it done and delivered. It may make any free call.
  void call(Callback function, Every when = {});

  /// Rounds count from 0, and go on from run to run. After an Error, the fields may be anywhere in
  /// its window, and only the other form runs again.
  void run(std::int64_t count);
  /// The same, from round `first` on.
  void run(std::int64_t count, std::int64_t first);

  /// With fewer rounds than this in a `run`, it would gain less from tiles. Not collective.
  [[nodiscard]] std::int64_t preferred_rounds() const;
  /// Whether it has both a callback that gets results and one that is asked for values, so that it
  /// can matter where its runs end. Not collective.
  [[nodiscard]] bool may_feed_back() const;

  /// What `apply` and `reduce` come to, for code that has compiled a kernel in another way.
  void add(std::string_view label, const Box* box, detail::StencilParts parts, Every when);

 private:
  struct State;

  template <bool Reduces, class... Given>
  void add_stencil(std::string_view label, const Box* box, const Given&... given) {
    detail::require_terms<Reduces, Given...>();
    add(label, box, detail::stencil_parts(given...), detail::last_of(Every{}, given...));
  }

  std::unique_ptr<State> state_;
};

}  // namespace halocart
