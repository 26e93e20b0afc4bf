#pragma once

// The words for what a kernel did wrong, and for what to write instead. Each text continues
// "stencil 'label' ".

#include <span>
#include <string>

#include <halocart/detail/stencil/guard.hpp>
#include <halocart/detail/stencil/sweep.hpp>

namespace halocart::detail {

std::string describe_offset(const Argument& argument, const Trespass& trespass);
std::string describe_component(const Argument& argument, int component);
/// At the global `index`, a result depends on the old value of one of the `write` fields.
std::string describe_old_value(std::span<const FieldState* const> fields, const Index3& index);

}  // namespace halocart::detail
