#include <cstring>

#include <halocart/field/resample.hpp>
#include <halocart/stencil/reductions.hpp>

#include "bindings/python/core.hpp"
#include "field/field_state.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::python {
namespace {

using detail::state_of;

struct FieldOfAnyType : AnyField {
  FieldOfAnyType(const Grid& on, const std::string& called, ValueType of, const FieldOptions& how)
      : AnyField(on, called, of, how) {}
  FieldOfAnyType(const AnyField& model, const std::string& called) : AnyField(model, called) {}
};

HeldField holding(const Field<double>& field) { return {field, field}; }

HeldField make_field(const Grid& grid, const std::string& name, int type,
                     const std::array<int, 3>& halo, int location, int components,
                     const std::vector<std::string>& names) {
  const FieldOptions options{
      {halo[0], halo[1], halo[2]}, static_cast<Location>(location), components, names};
  const auto chosen = static_cast<ValueType>(type);
  if (chosen == ValueType::float64) return holding(Field<double>(grid, name, options));
  return {FieldOfAnyType(grid, name, chosen, options), {}};
}

HeldField field_like(const HeldField& model, const std::string& name) {
  if (model.doubles) return holding(model.doubles->like(name));
  return {FieldOfAnyType(model.any, name), {}};
}

/// The bytes from the block's first value to its last. They outlive the field and its swaps.
template <class Byte>
Flat<Byte> memory_of(const HeldField& field) {
  const detail::FieldState& state = state_of(field.any);
  detail::require_readable("an array", state);
  const Index3& count = state.layout.own.upper;
  const std::byte* last =
      state.address({count[0] - 1, count[1] - 1, count[2] - 1}, state.options.components - 1);
  return {state.storage.origin,
          {static_cast<std::size_t>(last - state.storage.origin + state.value_bytes)},
          keeper_of(state.storage.memory.owner())};
}

/// That of an array [k, j, i, component].
ArrayLayout numpy_layout(const AnyField& field) {
  const Index width = field.components();
  const Index3 count = field.block().extents();
  return {{width, width * count[0], width * count[0] * count[1], 1}};
}

/// `point` has a value for each component.
void fill_with(const HeldField& field, const Source& point) {
  detail::Table<std::byte> table;
  const auto* bytes = static_cast<const std::byte*>(point.data());
  table.values.assign(bytes, bytes + point.nbytes());
  detail::or_abort([&] { table.publish(); });
  detail::copy_in(state_of(field.any), table.device(), {{0, 0, 0, 1}, Memory::device});
}

/// Three coordinates for each point at which `set_wall` takes a `g` that varies, in that order.
Flat<double> wall_points(const HeldField& field, int wall) {
  std::vector<double> points;
  for (int one = 0; one < 6; ++one) {
    if (field.any.grid().periodic()[one / 2] || (wall != one && wall != 6)) continue;
    detail::visit_wall_points(state_of(field.any), one / 2, one % 2, [&](const Position& at) {
      points.insert(points.end(), {at.x, at.y, at.z});
    });
  }
  return flat_array(std::move(points));
}

void set_wall(const HeldField& field, int wall, int component, detail::WallKind kind, double a,
              double b, const Source& g) {
  detail::FieldState& state = state_of(field.any);
  const auto which = static_cast<Wall>(wall);
  if (g.ndim() == 0) return set_constant_wall(state, which, component, {kind, a, b}, g.data());
  const auto* next = static_cast<const std::byte*>(g.data());
  set_varying_wall(state, which, component, {kind, a, b}, [&](const Position&, void* value) {
    std::memcpy(value, std::exchange(next, next + state.value_bytes), state.value_bytes);
  });
}

std::tuple<double, double, std::int64_t> total_of(const HeldField& field, detail::Role role,
                                                  int component) {
  const detail::Total total = reduce_values(field.any, role, component);
  return {total.number.real(), total.number.imag(), total.integer};
}

std::pair<double, double> dot_of(const HeldField& a, const HeldField& b, int component) {
  const Kokkos::complex<double> product = detail::dot_product(a.any, b.any, component);
  return {product.real(), product.imag()};
}

void bind_names(nb::module_& module) {
  std::array<const char*, detail::value_infos.size()> types{};
  std::ranges::transform(detail::value_infos, types.begin(), &detail::ValueInfo::name);
  module.attr("type_names") = types;
  module.attr("location_names") = detail::location_names;
  using detail::Role, detail::WallKind;
  nb::enum_<WallKind>(module, "WallKind")
      .value("neumann", WallKind::neumann)
      .value("dirichlet", WallKind::dirichlet)
      .value("robin", WallKind::robin);
  nb::enum_<Role>(module, "Role")
      .value("read", Role::read)
      .value("write", Role::write)
      .value("position", Role::position)
      .value("per_round", Role::value)
      .value("table", Role::table)
      .value("sum", Role::sum)
      .value("min", Role::min)
      .value("max", Role::max);
}

}  // namespace

void bind_fields(nb::module_& module) {
  using Held = const HeldField&;
  bind_names(module);
  nb::class_<HeldField>(module, "Field")
      .def("like", field_like)
      .def("domain", [](Held field) { return corners_of(field.any.domain()); })
      .def("block", [](Held field) { return corners_of(field.any.block()); })
      .def("strides", [](Held field) { return field.any.strides(); })
      .def("coordinates",
           [](Held field, int axis) { return flat_array(field.any.coordinates(axis)); })
      .def("memory", memory_of<const std::uint8_t>)
      .def("writable_memory", memory_of<std::uint8_t>)
      .def(
          "open_for_writing",
          [](Held field) -> nb::object { return keeper_of(open_for_writing(state_of(field.any))); })
      .def("after_write", [](Held field) { after_write(state_of(field.any)); })
      .def("fill_with", fill_with)
      .def("copy_from",
           [](Held field, const Source& values) {
             copy_in(state_of(field.any), values.data(), numpy_layout(field.any));
           })
      .def("copy_to",
           [](Held field, const Target& values) {
             require_readable("an array", state_of(field.any));
             copy_out(state_of(field.any), values.data(), numpy_layout(field.any));
           })
      .def("gather",
           [](Held field, const Corners& box, int root) {
             const detail::FieldState& state = state_of(field.any);
             std::vector<std::uint8_t> bytes;
             gather(state, box_between(box), root, [&](Index count) -> void* {
               bytes.resize(count * state.value_bytes);
               return bytes.data();
             });
             return flat_array(std::move(bytes));
           })
      .def("scatter",
           [](Held field, const Source& values, int root) {
             scatter(state_of(field.any), values.data(), static_cast<Index>(values.size()), root);
           })
      .def("wall_points", wall_points)
      .def("set_wall", set_wall)
      .def("total", total_of)
      .def("dot", dot_of)
      .def("swap_values", [](Held a, Held b) { swap_values(a.any, b.any); })
      .def("resample_into", [](Held from, Held to) { resample(from.any, to.any); });
  module.def("make_field", make_field);
}

}  // namespace halocart::python
