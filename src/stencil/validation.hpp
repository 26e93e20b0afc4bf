#pragma once

// The mistakes that `apply` and `reduce` name. All ranks find the same ones.

#include <span>
#include <string_view>

#include <halocart/detail/stencil/sweep.hpp>

#include "field/field_state.hpp"

namespace halocart::detail {

constexpr bool is_written(Role role) { return role == Role::write || role == Role::update; }

/// The field whose points a sweep visits. Throws Error where the arguments do not go together.
FieldState& validate_sweep(const Stencil& stencil);

/// The points of all ranks, in global indices.
inline Box box_of(const Stencil& stencil, const FieldState& domain) {
  return stencil.box != nullptr ? *stencil.box : domain.domain();
}

/// Whether the kernel holds no address through which it could have an effect beside its outputs, so
/// that it can be called twice for a point.
bool is_repeatable(const CompiledKernel& kernel);

/// Whether the kernel holds the address of host memory that exists. It takes system calls.
bool holds_host_address(const CompiledKernel& kernel);

/// Whether the argument is a `write` whose old values the kernel does not get to see. Any other
/// `write` is run as an `update`, and so gives the right number even if the kernel uses them.
bool loses_old_values(const Argument& argument, std::span<const Argument> arguments,
                      const CompiledKernel& kernel);

}  // namespace halocart::detail
