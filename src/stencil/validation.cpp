#include "stencil/validation.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

#include <sys/mman.h>
#include <unistd.h>

#include <halocart/detail/field/field_core.hpp>

#include "geometry/staggering.hpp"
#include "stencil/totals.hpp"

namespace halocart::detail {
namespace {

template <class... Parts>
[[noreturn]] void refuse(std::string_view label, const Parts&... parts) {
  fail("stencil '", label, "' ", parts...);
}

void validate_shape(std::string_view label, const FieldState& field, const Shape& shape) {
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.lower[axis] > shape.upper[axis]) {
      refuse(label, "reads '", field.name, "' from offset ", shape.lower, " to ", shape.upper,
             "; no lower offset may exceed the upper one");
    }
    const Index reach = std::max<Index>(-Index{shape.lower[axis]}, shape.upper[axis]);
    if (reach > field.options.halo[axis] && !field.layout.collapsed[axis]) {
      refuse(label, "reads '", field.name, "' at distance ", reach, " along ", axis_names[axis],
             ", but its halo there is ", field.options.halo[axis],
             "; make the field with a wider halo");
    }
  }
}

void validate_table(std::string_view label, const Argument& table, const FieldState& domain) {
  constexpr Index most_entries = std::numeric_limits<int>::max() - 1;
  if (table.entries > most_entries)
    refuse(label, "has a table of ", table.entries, " entries; the limit is ", most_entries);
  const int axis = table.kept_axis;
  if (axis < 0 || table.entries == domain.domain().extent(axis)) return;
  refuse(label, "has a table of ", table.entries, " entries along ", axis_names[axis], ", but '",
         domain.name, "' has ", domain.domain().extent(axis),
         " values there; give one entry for each global index");
}

/// `points` are those that the kernel visits.
void validate_wrapped(std::string_view label, const Argument& argument, const Box& points) {
  const FieldState& field = *argument.field;
  require_rows("a stencil or reduction", field);
  for (int axis = 0; axis < 3; ++axis) {
    if (points.upper[axis] <= field.domain().upper[axis] ||
        argument.shape.upper[axis] < field.options.halo[axis])
      continue;
    refuse(label, "also visits the upper wall along ", axis_names[axis], ", from where it reads '",
           field.name, "' beyond its array; leave the wall out with a box");
  }
}

void validate_written(std::string_view label, const Argument& written, const FieldState& domain,
                      std::span<const Argument> arguments) {
  const FieldState& field = *written.field;
  if (field.options.location != domain.options.location) {
    refuse(label, "writes '", domain.name, "' at ", name_of(domain.options.location), " and '",
           field.name, "' at ", name_of(field.options.location),
           "; use one stencil for each location");
  }
  for (const Argument& other : arguments) {
    if (&other == &written || other.field == nullptr) continue;
    if (other.field != &field) {
      // Only this rank knows its addresses.
      if (other.field->storage.origin != field.storage.origin || !has_offsets(other.shape))
        continue;
      abort_job(text("stencil '", label, "' reads '", other.field->name,
                     "' with offsets while writing '", field.name,
                     "', which wraps the same array; after swapping arrays, rebind both fields"));
    }
    if (is_written(other.role)) refuse(label, "writes '", field.name, "' through two arguments");
    if (has_offsets(other.shape)) {
      refuse(label, "reads '", field.name,
             "' with offsets while writing it, so the result would depend on the "
             "order of the points; write to a second field, then swap_values");
    }
  }
}

/// Whether any of the kernel's words could be an address, and passes the test.
bool any_address(const CompiledKernel& kernel, FunctionRef<bool(std::uintptr_t)> test) {
  // Doubles, negative numbers and small ones lie outside the range of addresses.
  for (std::size_t at = 0; at + 8 <= kernel.captures.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &kernel.captures[at], sizeof(word));
    if (word >= std::uint64_t{1} << 16U && word < std::uint64_t{1} << 57U && test(word))
      return true;
  }
  return false;
}

}  // namespace

Argument read_by_component(FieldState& field, std::span<const Shape> shapes) {
  if (std::ssize(shapes) != field.options.components) {
    fail("read: field '", field.name, "' has ", field.options.components, " components, but got ",
         shapes.size(), " shapes; give one for each, or one Shape for all");
  }
  Shape all;
  for (const Shape& shape : shapes) {
    all.diagonals = all.diagonals || shape.diagonals;
    for (int axis = 0; axis < 3; ++axis) {
      all.lower[axis] = std::min(all.lower[axis], shape.lower[axis]);
      all.upper[axis] = std::max(all.upper[axis], shape.upper[axis]);
    }
  }
  return {.role = Role::read, .field = &field, .shape = all, .shapes = shapes};
}

bool is_repeatable(const CompiledKernel& kernel) {
  return !any_address(kernel, [](std::uintptr_t /*address*/) { return true; });
}

bool holds_host_address(const CompiledKernel& kernel) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  return any_address(kernel, [&](std::uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it only asks whether the page is mapped
    return msync(reinterpret_cast<void*>(address / page * page), 1, MS_ASYNC) == 0 ||
           errno != ENOMEM;
  });
}

bool loses_old_values(const Argument& argument, std::span<const Argument> arguments,
                      const CompiledKernel& kernel) {
  // An 8-bit value cannot be told from a preset without calling the kernel again.
  return argument.role == Role::write &&
         (argument.field->value_bytes > 1 || is_repeatable(kernel)) &&
         std::ranges::count(arguments, argument.field, &Argument::field) == 1;
}

FieldState& validate_sweep(const Stencil& stencil) {
  const auto& [label, box, arguments, kernel] = stencil;
  auto chosen = std::ranges::find_if(arguments, is_written, &Argument::role);
  if (chosen == arguments.end()) {
    if (std::ranges::none_of(arguments, is_reduction, &Argument::role)) {
      refuse(label, "has no effect; it needs write, update or a reduction among its arguments");
    }
    chosen = std::ranges::find(arguments, Role::read, &Argument::role);
    if (chosen == arguments.end())
      refuse(label, "needs a field to take its points from; add read(field)");
  }
  FieldState& domain = *chosen->field;

  for (const Argument& argument : arguments) {
    if (argument.role == Role::table) validate_table(label, argument, domain);
    if (argument.field == nullptr) continue;
    if (&argument.field->grid != &domain.grid) {
      refuse(label, "needs fields on one grid, but '", argument.field->name,
             "' is not on that of '", domain.name, "'");
    }
    domain.grid.require_in_round("a stencil or reduction",
                                 {argument.field, is_written(argument.role)}, argument.field->name);
    validate_shape(label, *argument.field, argument.shape);
    for (const Shape& shape : argument.shapes) validate_shape(label, *argument.field, shape);
    if (argument.field->wrapped) validate_wrapped(label, argument, box_of(stencil, domain));
    if (is_written(argument.role)) validate_written(label, argument, domain, arguments);
  }
  if (box != nullptr) require_within(label, *box, domain);
  return domain;
}

}  // namespace halocart::detail
