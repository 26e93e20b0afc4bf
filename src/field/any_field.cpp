#include <utility>

#include <halocart/detail/field/field_core.hpp>

#include "base/boxes.hpp"
#include "field/deposits.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart {
namespace detail {
namespace {

/// Three runs of one length: coordinates, widths and gaps.
void tabulate(FieldState& field, int axis) {
  const GridAxis& along = field.grid.geometry.axes[axis];
  const bool staggered = on_faces(field.options.location, axis);
  const Index length = field.layout.tabulated.extent(axis) + 1;
  std::vector<double>& table = field.coordinates[axis].values;
  table.resize(3 * length);
  for (Index n = 0; n < length; ++n) {
    Index i = field.layout.block.lower[axis] + field.layout.tabulated.lower[axis] + n;
    if (along.periodic()) i = wrap(i, along.cells());
    table[n] = along.coordinate(staggered, i);
    table[length + n] = along.width(staggered, i);
    table[2 * length + n] = along.gap(staggered, i);
  }
  field.coordinates[axis].publish();
}

AxisTable axis_table(const FieldState& field, int axis, bool device) {
  const Table<double>& table = field.coordinates[axis];
  const GridAxis& along = field.grid.geometry.axes[axis];
  const Index length = std::ssize(table.values) / 3;
  const double* zero =
      (device ? table.device() : table.values.data()) - field.layout.tabulated.lower[axis];
  return {zero,
          zero + length,
          zero + 2 * length,
          field.layout.block.lower[axis],
          along.values(on_faces(field.options.location, axis)),
          along.periodic()};
}

PositionTable positions(const FieldState& field, bool device) {
  return {axis_table(field, 0, device), axis_table(field, 1, device), axis_table(field, 2, device)};
}

void forget_fresh_ghosts(FieldState& field) {
  field.storage.exchanged = field.walled = {};
  field.storage.exchanged_by_component.clear();
}

}  // namespace

FieldState::FieldState(const Grid& on, std::string field_name, ValueType value_type,
                       FieldOptions chosen, const Layout& laid_out)
    : handle(on),
      grid(state_of(on)),
      serial(++grid.fields_made),
      name(std::move(field_name)),
      type(value_type),
      options(std::move(chosen)),
      value_bytes(info(type).bytes),
      layout(laid_out) {
  for (int axis = 0; axis < 3; ++axis) tabulate(*this, axis);
}

Reach FieldState::whole_halo() const {
  if (wrapped && wrapped->sides) return {.widths = *wrapped->sides, .diagonals = true};
  Reach reach{.diagonals = true};
  for (int axis = 0; axis < 3; ++axis) {
    if (!layout.collapsed[axis]) reach.widths[axis].fill(options.halo[axis]);
  }
  return reach;
}

FieldState& state_of(const AnyField& field) { return *field.state_; }
void* origin_of(const FieldState& field) { return field.storage.origin; }
PositionTable device_positions(const FieldState& field) { return positions(field, true); }
PositionTable host_positions(const FieldState& field) { return positions(field, false); }

AxisTable host_axis(const FieldState& field, int axis) { return axis_table(field, axis, false); }

void outdate_ghosts(FieldState& field) {
  forget_fresh_ghosts(field);
  if (field.storage.ghosts == Ghosts::asked_for) field.storage.ghosts = Ghosts::copies;
}

void after_write(FieldState& field) {
  outdate_ghosts(field);
  after_wall_change(field);
}

std::shared_ptr<const void> open_for_writing(FieldState& field) {
  field.grid.check_call("modify", field.name);
  require_writable("modify", field);
  if (!field.is_exposed()) ready_for_deposits(field);
  forget_fresh_ghosts(field);
  return field.storage.scopes;
}

void rebind(FieldState& field, void* array) {
  if (!field.wrapped) fail("rebind: field '", field.name, "' does not wrap an array");
  if (array == nullptr) fail("field '", field.name, "' needs an array, but got a null pointer");
  field.storage.origin = static_cast<std::byte*>(array) + field.layout.origin * field.value_bytes;
}

void require_rows(std::string_view call, const FieldState& field) {
  if (field.has_rows()) return;
  fail(call, " needs a stride of 1 along x, which the array of field '", field.name,
       "' does not have; copy it into a field of its own");
}

std::pair<int, int> before_fill(const FieldState& field, int component) {
  require_rows("fill", field);
  require_writable("fill", field);
  return chosen_components("fill", component, field);
}

void require_swappable(const FieldState& a, const FieldState& b) {
  if (a.wrapped || b.wrapped) {
    fail("field '", a.wrapped ? a.name : b.name,
         "' wraps an array, so its values cannot be swapped; use rebind");
  }
  if (a.type != b.type || a.options.halo != b.options.halo ||
      a.options.location != b.options.location || a.options.components != b.options.components) {
    fail("swap_values needs the same type, halo, location and components, but '", a.name, "' and '",
         b.name, "' differ; make one with the other's like()");
  }
}

void swap_storage(FieldState& a, FieldState& b) {
  std::swap(a.storage, b.storage);
  after_wall_change(a);
  after_wall_change(b);
}

GridState& common_grid(std::string_view call, const FieldList& fields) {
  if (fields.empty()) fail(call, " needs at least one field");
  for (const AnyField& field : fields) {
    if (field.grid() != fields.front().grid()) {
      fail(call, " needs fields on one grid, but '", field.name(), "' is not on that of '",
           fields.front().name(), "'");
    }
    require_readable(call, state_of(field));
  }
  return state_of(fields.front().grid());
}

std::pair<int, int> chosen_components(std::string_view call, int component,
                                      const FieldState& field) {
  const int components = field.options.components;
  if (component == all_components) return {0, components};
  if (component < 0 || component >= components) {
    fail(call, ": field '", field.name, "' has no component ", component, ", only 0 to ",
         components - 1);
  }
  return {component, component + 1};
}

void require_within(std::string_view call, const Box& box, const FieldState& field) {
  const Box domain = field.domain();
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lower[axis] < 0 || box.upper[axis] < box.lower[axis] ||
        box.upper[axis] > domain.upper[axis]) {
      fail(call, ": the box ", box, " is not within field '", field.name, "', which has ", domain);
    }
  }
}

}  // namespace detail

AnyField& AnyField::operator=(const AnyField& other) {
  // Two assignments in a row that make two handles change places; see stencil/turns.hpp.
  thread_local struct {
    const AnyField* handle;
    const detail::FieldState *before, *after;
  } last{};
  if (this == &other || state_ == other.state_) return *this;
  if (last.handle != this && last.before == other.state_.get() && last.after == state_.get()) {
    state_->swapped_with = other.state_;
    other.state_->swapped_with = state_;
    state_->swapped_at = other.state_->swapped_at = ++state_->grid.events;
  }
  last = {this, state_.get(), other.state_.get()};
  state_ = other.state_;
  return *this;
}

const Grid& AnyField::grid() const { return state_->handle; }
const std::string& AnyField::name() const { return state_->name; }
ValueType AnyField::type() const { return state_->type; }
Halo AnyField::halo() const { return state_->options.halo; }
Location AnyField::location() const { return state_->options.location; }
int AnyField::components() const { return state_->options.components; }
const std::vector<std::string>& AnyField::component_names() const {
  return state_->options.component_names;
}
Box AnyField::domain() const { return state_->domain(); }
Box AnyField::block() const { return state_->layout.block; }
std::array<Index, 4> AnyField::strides() const { return state_->layout.strides; }

std::vector<double> AnyField::coordinates(AnyAxis axis) const {
  const int number = detail::checked_number("coordinates", axis);
  const bool staggered = detail::on_faces(location(), number);
  std::vector<double> all(domain().extent(number));
  for (Index n = 0; n < std::ssize(all); ++n)
    all[n] = state_->grid.geometry.axes[number].coordinate(staggered, n);
  return all;
}

int AnyField::component(std::string_view name) const {
  const std::vector<std::string>& names = component_names();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  detail::fail("field '", state_->name, "' has no component named '", name, "'",
               names.empty() ? "; it was made without component_names"
                             : ", only " + detail::quoted_list(names));
}

void AnyField::mark_modified() const {
  state_->storage.ghosts = detail::Ghosts::users;
  state_->storage.pointer_kept = true;
  detail::after_write(*state_);
}

void swap_values(const AnyField& a, const AnyField& b) {
  detail::common_grid("swap_values", {a, b}).check_call("swap_values", a.name(), b.name());
  for (const AnyField& field : {a, b})
    detail::require_writable("swap_values", detail::state_of(field));
  detail::require_swappable(detail::state_of(a), detail::state_of(b));
  detail::swap_storage(detail::state_of(a), detail::state_of(b));
}

}  // namespace halocart
