#include <cstring>

#include <halocart/stencil/reductions.hpp>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"
#include "field/host_copies.hpp"
#include "stencil/totals.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

Role role_of(int operation, ValueType type) {
  constexpr std::array roles{Role::sum, Role::min, Role::max};
  if (operation < 0 || operation >= std::ssize(roles)) fail("there is no operation ", operation);
  if (operation != HALOCART_SUM && info(type).scalars == 2)
    fail("complex values have no minimum or maximum");
  return roles[operation];
}

/// Reduces values in host memory, which need not be aligned.
class HostTerms {
 public:
  HostTerms(ValueType type, Role role)
      : type_(type),
        flip_(type == ValueType::uint64 && role != Role::sum
                  ? std::numeric_limits<std::int64_t>::min()
                  : 0),
        arguments_{Argument{.role = role, .result = &part_.real},
                   Argument{.role = role, .result = &part_.imag}} {
    if (type < ValueType::float32)
      arguments_[0] = {.role = role, .result = &part_.integer, .integer = true};
    start_over();
  }
  HostTerms(const HostTerms&) = delete;
  HostTerms& operator=(const HostTerms&) = delete;
  ~HostTerms() = default;

  void add(const std::byte* values, Index count) {
    with_type(type_, [&]<class T>(T) { add_as<Scalar<T>>(values, count); });
  }

  /// Adds the result of the terms since the last call to the total. Collective.
  Total deliver(MPI_Comm comm) {
    totals_.deliver(comm);
    start_over();
    total_.number += Kokkos::complex<double>(part_.real, part_.imag);
    total_.integer = static_cast<std::int64_t>(static_cast<std::uint64_t>(total_.integer) +
                                               static_cast<std::uint64_t>(part_.integer ^ flip_));
    return total_;
  }

 private:
  void start_over() { totals_.reset(std::span(arguments_).first(info(type_).scalars), {}); }

  template <class Number>
  void add_as(const std::byte* values, Index count) {
    constexpr Index chunk = 1024;
    const int parts = info(type_).scalars;
    std::array<std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>, chunk> terms{};
    for (Index first = 0; first < count; first += chunk) {
      const Index size = std::min(chunk, count - first);
      for (int part = 0; part < parts; ++part) {
        for (Index n = 0; n < size; ++n) {
          Number number{};
          std::memcpy(&number, values + ((first + n) * parts + part) * sizeof(Number),
                      sizeof(Number));
          if constexpr (std::is_integral_v<Number>) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
            terms[n] = static_cast<std::int64_t>(number) ^ flip_;
          } else {
            terms[n] = number;
          }
        }
        totals_.add(part, terms.data(), {{}, {size, 1, 1}});
      }
    }
  }

  ValueType type_;
  std::int64_t flip_;  ///< maps unsigned 64-bit values to signed ones in the same order
  halocart_total part_{};
  Total total_{{-0.0, -0.0}};  ///< which keeps the sign of a zero that is added
  std::array<Argument, 2> arguments_;
  Totals totals_;
};

/// Kernels take neither any strides nor host memory, so this copies the array piece by piece.
Total reduce_array(const FieldState& field, Role role, int component) {
  const auto [first, last] = chosen_components("reduction", component, field);
  field.grid.check_call("reduction", field.name, role, component);
  const Pieces pieces = fields_on_device() && !field.mirrored
                            ? staging_pieces(field, field.layout.own)
                            : Pieces::of_at_most(field.layout.own, 8192);
  std::vector<std::byte> values(pieces[0].count() * field.value_bytes);
  HostTerms terms(field.type, role);
  for (int c = first; c < last; ++c) {
    // As in `sum`, each component's sum is rounded by itself.
    if (role == Role::sum && c > first) terms.deliver(field.grid.graph);
    for (Index n = 0; n < pieces.count(); ++n) {
      const Box piece = pieces[n];
      const Strides dense = dense_strides(piece.extents());
      if (const std::optional<HostArray>& array = field.mirrored) {
        const Strides& strides = array->layout.strides;
        copy_on_this_thread(
            {values.data(), dense,
             host_address(field, *array, piece.lower) + c * strides[3] * field.value_bytes, strides,
             piece.extents(), 1, field.value_bytes});
      } else {
        download(field, piece, values.data(), dense, c);
      }
      terms.add(values.data(), piece.count());
    }
  }
  return terms.deliver(field.grid.graph);
}

halocart_total as_c_total(const Total& total, ValueType type) {
  if (type >= ValueType::float32) return {total.number.real(), total.number.imag(), 0};
  return {type == ValueType::uint64 ? static_cast<double>(static_cast<std::uint64_t>(total.integer))
                                    : static_cast<double>(total.integer),
          0, total.integer};
}

}  // namespace

halocart_status halocart_field_reduce(const halocart_field* field, int operation, int component,
                                      halocart_total* total) {
  return guarded([&] {
    const FieldState& state = state_of(*given(field, "field"));
    const Role role = role_of(operation, state.type);
    const bool by_kernel =
        !state.wrapped || (fields_on_device() && !state.mirrored && state.has_rows());
    const Total found =
        by_kernel ? reduce_values(*field, role, component) : reduce_array(state, role, component);
    *given(total, "total") = as_c_total(found, state.type);
  });
}

halocart_status halocart_grid_reduce(const halocart_grid* grid, int operation, int type,
                                     int64_t count, const void* terms, halocart_total* total) {
  return guarded([&] {
    GridState& state = state_of(given(grid, "grid")->grid);
    state.check_call("reduction", "terms", operation, type);
    HostTerms all(type_of(type), role_of(operation, type_of(type)));
    all.add(given_array(static_cast<const std::byte*>(terms), count, "array of terms").data(),
            count);
    const Total found = all.deliver(state.graph);
    *given(total, "total") = as_c_total(found, type_of(type));
  });
}
