#include "stencil/validation.hpp"

#include <algorithm>
#include <cstring>

#include <halocart/field/field_core.hpp>

#include "field/halo_update.hpp"
#include "field/host_copies.hpp"
#include "geometry/staggering.hpp"
#include "stencil/totals.hpp"

namespace halocart::detail {
namespace {

/// A NaN as a double, and in each half as a float, that no calculation gives by itself. Arithmetic
/// hands it on, so it also shows where a kernel read the value before assigning it.
constexpr std::array<std::uint32_t, 4> unassigned{0x7ffdead5, 0x7ffdead5, 0x7ffdead5, 0x7ffdead5};

template <class... Parts>
[[noreturn]] void refuse(std::string_view label, const Parts&... parts) {
  fail("stencil '", label, "' ", parts...);
}

bool has_offsets(const Shape& shape) {
  return shape.lower != std::array{0, 0, 0} || shape.upper != std::array{0, 0, 0};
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
    if (&other == &written || other.field != &field) continue;
    if (is_written(other.role)) refuse(label, "writes '", field.name, "' through two arguments");
    if (has_offsets(other.shape)) {
      refuse(label, "reads '", field.name,
             "' with offsets while writing it, so the result would depend on the "
             "order of the points; write to a second field, then swap_values");
    }
  }
}

bool is_poisoned(const Argument& argument, std::span<const Argument> arguments) {
  return is_only_written(argument, arguments) && argument.field->type >= ValueType::float32;
}

}  // namespace

bool is_only_written(const Argument& argument, std::span<const Argument> arguments) {
  return argument.role == Role::write &&
         std::ranges::count(arguments, argument.field, &Argument::field) == 1;
}

FieldState& validate_sweep(std::string_view label, const Box* box,
                           std::span<const Argument> arguments) {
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

  if constexpr (checked) {
    Checksum call;
    if (box != nullptr) call.add(box->lower, box->upper);
    for (const Argument& argument : arguments) {
      call.add(argument.role, argument.kept_axis, argument.shape.lower, argument.shape.upper,
               argument.shape.diagonals);
      if (argument.field == nullptr) continue;
      const Coverage& fresh =
          argument.field->storage.exchanged;  // differs after a write on some ranks only
      call.add(argument.field->name, fresh.faces, fresh.diagonals);
    }
    domain.grid.check_call("apply", label, call.value());
  }
  for (const Argument& argument : arguments) {
    if (argument.field == nullptr) continue;
    if (&argument.field->grid != &domain.grid) {
      refuse(label, "needs fields on one grid, but '", argument.field->name,
             "' is not on that of '", domain.name, "'");
    }
    validate_shape(label, *argument.field, argument.shape);
    if (argument.field->wrapped)
      validate_wrapped(label, argument, box != nullptr ? *box : domain.domain());
    if (is_written(argument.role)) validate_written(label, argument, domain, arguments);
  }
  if (box != nullptr) require_within(label, *box, domain);
  return domain;
}

KernelChecks::KernelChecks(std::string_view label, std::span<const Argument> arguments,
                           GridState& grid, const Box& points)
    : label_(label),
      arguments_(arguments),
      grid_(grid),
      points_(points),
      violation_(grid.violation) {
  if (checked) prepare();
}

void KernelChecks::prepare() {
  for (const Argument& argument : arguments_) {
    if (argument.role == Role::read && has_offsets(argument.shape)) check_ghosts(*argument.field);
  }
  for (const Argument& argument : arguments_) {
    if (is_poisoned(argument, arguments_) && !points_.empty())
      upload(*argument.field, points_, unassigned.data(), {});
  }
  violation_.reserve("halocart checks", sizeof(Violation));
  *violation_.host<Violation>() = {};
  violation_.to_device(sizeof(Violation));
}

Guard KernelChecks::guard([[maybe_unused]] std::size_t argument) const {
#ifdef HALOCART_CHECKED
  const auto& [lower, upper, diagonals] = arguments_[argument].shape;
  const FieldState* field = arguments_[argument].field;
  return {std::min(lower[0], 0),
          std::min(lower[1], 0),
          std::min(lower[2], 0),
          std::max(upper[0], 0),
          std::max(upper[1], 0),
          std::max(upper[2], 0),
          diagonals,
          field != nullptr ? field->options.components : 1,
          static_cast<int>(argument),
          violation_.device<Violation>()};
#else
  return {};
#endif
}

void KernelChecks::report_violation() const {
  violation_.to_host(sizeof(Violation));
  const Violation& violation = *violation_.host<Violation>();
  if (violation.found == 0) return;
  const Argument& argument = arguments_[violation.argument];
  const std::string name =
      argument.field != nullptr ? text("'", argument.field->name, "'") : "a reduction";
  if (violation.component != 0)
    refuse(label_, "uses component ", violation.component, " of ", name, ", which has no such one");
  refuse(label_, "reads ", name, " at offset ",
         std::array{violation.di, violation.dj, violation.dk}, ", outside its shape, which is a ",
         argument.shape.diagonals ? "box" : "star", " from ", argument.shape.lower, " to ",
         argument.shape.upper);
}

void KernelChecks::report_unassigned(const FieldState& field) const {
  if (points_.empty()) return;
  std::vector<std::byte> values(points_.count() * field.point_bytes());
  download(field, points_, values.data(), dense_strides(points_.extents()));
  const int bytes = info(field.type).scalar_bytes();
  for (std::size_t at = 0; at < values.size(); at += bytes) {
    if (std::memcmp(&values[at], unassigned.data(), bytes) != 0) continue;
    refuse(label_, "leaves a value of '", field.name,
           "' unassigned, or reads it first; write() needs every "
           "component assigned at every point, and update() keeps the old value");
  }
}

void KernelChecks::conclude() const {
  if (!checked) return;
  agree(grid_.graph, [&] {
    report_violation();
    for (const Argument& argument : arguments_) {
      if (is_poisoned(argument, arguments_)) report_unassigned(*argument.field);
    }
  });
}

}  // namespace halocart::detail
