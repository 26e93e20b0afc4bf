#pragma once

// The mistakes that `apply` and `reduce` name. All ranks find the same ones.

#include <span>
#include <string_view>

#include <halocart/stencil/sweep.hpp>

#include "field/field_state.hpp"

namespace halocart::detail {

constexpr bool is_written(Role role) { return role == Role::write || role == Role::update; }

/// The field whose points a sweep visits. Throws Error where the arguments do not go together.
FieldState& validate_sweep(std::string_view label, const Box* box,
                           std::span<const Argument> arguments);

/// Whether the argument is a `write` of a field that no other argument reads.
bool is_only_written(const Argument& argument, std::span<const Argument> arguments);

/// What a checked build does around a kernel; in another build, nothing. Collective.
class KernelChecks {
 public:
  /// `points` are this rank's, in local indices.
  KernelChecks(std::string_view label, std::span<const Argument> arguments, GridState& grid,
               const Box& points);

  [[nodiscard]] Guard guard(std::size_t argument) const;
  /// Throws Error where the kernel went outside its shapes, or left a value unassigned.
  void conclude() const;

 private:
  void prepare();
  void report_violation() const;
  void report_unassigned(const FieldState& field) const;

  std::string_view label_;
  std::span<const Argument> arguments_;
  GridState& grid_;
  Box points_;
  SharedBuffer& violation_;
};

}  // namespace halocart::detail
