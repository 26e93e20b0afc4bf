#include <limits>

#include <halocart/stencil/apply.hpp>
#include <halocart/stencil/reductions.hpp>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "field/field_state.hpp"
#include "geometry/staggering.hpp"
#include "stencil/kernel_call.hpp"

namespace halocart::detail {
namespace {

template <class T>
Typed<In<T>> read_as(const AnyField& field) {
  return {{Role::read, &state_of(field)}};
}

/// A value as a term. `flip` maps unsigned 64-bit values to signed ones in the same order.
template <class T>
struct ValueTerm {
  using Term = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  int component;
  std::int64_t flip;

  KOKKOS_INLINE_FUNCTION void operator()(In<T> field, Out<Term> term) const {
    if constexpr (std::is_integral_v<T>) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
      term() = static_cast<std::int64_t>(field[component]()) ^ flip;
    } else {
      term() = field[component]();
    }
  }
  KOKKOS_INLINE_FUNCTION void operator()(In<T> field, Out<double> real, Out<double> imaginary) const
    requires is_complex<T>
  {
    real() = field[component]().real();
    imaginary() = field[component]().imag();
  }
};

template <class T>
struct ProductTerm {
  int component;

  KOKKOS_INLINE_FUNCTION void operator()(In<T> a, In<T> b, Out<double> term) const {
    term() = static_cast<double>(a[component]()) * static_cast<double>(b[component]());
  }
  KOKKOS_INLINE_FUNCTION void operator()(In<T> a, In<T> b, Out<double> real,
                                         Out<double> imaginary) const
    requires is_complex<T>
  {
    const Kokkos::complex<double> x(a[component]());
    const Kokkos::complex<double> y(b[component]());
    real() = x.real() * y.real() + x.imag() * y.imag();
    imaginary() = x.real() * y.imag() - x.imag() * y.real();
  }
};

constexpr const char* reduction_label = "halocart reduction";

/// Rows of doubles are their own terms, so they can be taken while they stream from memory.
double reduce_in_place(const FieldState& field, Role role, int component) {
  const ProfiledRegion region("halocart stencil");
  field.grid.check_call("reduction", field.name, role, component);
  require_readable("a reduction", field);
  double result = 0;
  const Argument argument = reduction<double>(role, &result, -1);
  const Box& own = field.layout.own;
  const Index threads = host_threads();
  std::vector<Reducer>& reducers = field.grid.workspace<KernelMemory>().reducers;
  if (std::ssize(reducers) < threads) reducers.resize(threads);
  run_tasks(reduction_label, threads, [&](Index thread) {
    Totals& totals = reducers[thread].totals;
    totals.reset({&argument, 1}, own.upper);
    const auto [first, last] = share_of(own.upper[1] * own.upper[2], thread, threads);
    for (Index row = first; row < last; ++row) {
      totals.add(0,
                 field.address({0, row % own.upper[1], row / own.upper[1]}) +
                     8 * field.layout.strides[3] * component,
                 {{}, {own.upper[0], 1, 1}});
    }
  });
  for (Index thread = 1; thread < threads; ++thread)
    reducers[0].totals.merge(reducers[thread].totals);
  reducers[0].totals.deliver(field.grid.graph);
  return result;
}

template <class T>
Total reduce_component(const AnyField& field, Role role, const ValueTerm<T>& kernel) {
  const char* label = reduction_label;
  constexpr Index shortest_row = 64;
  if (std::is_same_v<T, double> && !fields_on_device() && state_of(field).has_rows() &&
      state_of(field.grid()).geometry.split.thinnest(0) >= shortest_row)
    return {reduce_in_place(state_of(field), role, kernel.component)};
  Total total;
  if constexpr (is_complex<T>) {
    reduce(label, read_as<T>(field), sum_into(total.number.real()), sum_into(total.number.imag()),
           kernel);
  } else if constexpr (std::is_integral_v<T>) {
    reduce(label, read_as<T>(field), reduction<std::int64_t>(role, &total.integer, -1), kernel);
  } else {
    reduce(label, read_as<T>(field), reduction<double>(role, &total.number.real(), -1), kernel);
  }
  return total;
}

template <class T>
Kokkos::complex<double> dot_component(const AnyField& a, const AnyField& b, int component) {
  const char* label = "halocart dot";
  double real = 0;
  double imaginary = 0;
  if constexpr (is_complex<T>) {
    reduce(label, read_as<T>(a), read_as<T>(b), sum_into(real), sum_into(imaginary),
           ProductTerm<T>{component});
  } else {
    reduce(label, read_as<T>(a), read_as<T>(b), sum_into(real), ProductTerm<T>{component});
  }
  return {real, imaginary};
}

Total combine(const Total& a, const Total& b, Role role) {
  if (role == Role::sum) {
    return {a.number + b.number, static_cast<std::int64_t>(static_cast<std::uint64_t>(a.integer) +
                                                           static_cast<std::uint64_t>(b.integer))};
  }
  // One of the two members is 0 in both.
  const bool b_is_less = b.number.real() < a.number.real() || b.integer < a.integer;
  if (std::isnan(a.number.real()) || std::isnan(b.number.real())) return {a.number + b.number};
  return b_is_less == (role == Role::min) ? b : a;
}

}  // namespace

Total reduce_values(const AnyField& field, Role role, int component) {
  const auto [first, last] = chosen_components("reduction", component, state_of(field));
  const bool flipped = field.type() == ValueType::uint64 && role != Role::sum;
  const std::int64_t flip = flipped ? std::numeric_limits<std::int64_t>::min() : 0;
  Total total;
  for (int c = first; c < last; ++c) {
    const Total part = with_type(
        field.type(), [&]<class T>(T) { return reduce_component<T>(field, role, {c, flip}); });
    total = c == first ? part : combine(total, part, role);
  }
  total.integer ^= flip;
  return total;
}

Kokkos::complex<double> dot_product(const AnyField& a, const AnyField& b, int component) {
  if (a.location() != b.location() || a.components() != b.components()) {
    fail("dot needs the same location and components, but '", a.name(), "' has ", a.components(),
         " at ", name_of(a.location()), " and '", b.name(), "' has ", b.components(), " at ",
         name_of(b.location()));
  }
  const auto [first, last] = chosen_components("dot", component, state_of(a));
  Kokkos::complex<double> total(0, 0);
  for (int c = first; c < last; ++c) {
    total += with_type(a.type(), [&]<class T>(T) { return dot_component<T>(a, b, c); });
  }
  return total;
}

}  // namespace halocart::detail
