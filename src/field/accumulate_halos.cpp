#include <algorithm>

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "field/deposits.hpp"
#include "field/halo_update.hpp"
#include "field/wall_layer.hpp"

namespace halocart {
namespace detail {
namespace {

/// Adds an array to a box of the field, or zeroes the box where `from` is null.
template <class T>
struct AddPoint {
  T* to;
  const T* from;
  Index to_x, to_y, to_z, from_x, from_y, from_z;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T& value = to[i * to_x + j * to_y + k * to_z];
    value =
        from == nullptr ? T{} : static_cast<T>(value + from[i * from_x + j * from_y + k * from_z]);
  }
};

template <class T>
void add_values_of(const FieldState& field, const Box& box, const std::byte* from,
                   const Strides& steps) {
  const Strides& strides = field.layout.strides;
  for (int c = 0; c < field.options.components; ++c) {
    for_each_point(
        "halocart accumulate", {{}, box.extents()},
        AddPoint<T>{reinterpret_cast<T*>(field.address(box.lower)) + c * strides[3],
                    from == nullptr ? nullptr : reinterpret_cast<const T*>(from) + c * steps[3],
                    strides[0], strides[1], strides[2], steps[0], steps[1], steps[2]});
  }
}

void add_values(const FieldState& field, const Box& box, const std::byte* from,
                const Strides& steps) {
  with_type(field.type, [&]<class T>(T) { add_values_of<T>(field, box, from, steps); });
}

/// Adds each ghost beyond a wall to its mirror image, which may be another rank's value, or a ghost
/// beyond another wall.
void fold_walls(const FieldState& field) {
  const Layout& layout = field.layout;
  Box across = intersect(
      layout.allocated,
      grown(layout.own, {field.options.halo[0], field.options.halo[1], field.options.halo[2]}));
  for (int axis = 0; axis < 3; ++axis) {
    // From the outside in: a halo may be wider than the domain.
    for (int depth = field.options.halo[axis]; depth > 0; --depth) {
      for (int side = 0; side < 2; ++side) {
        if (!layout.at_wall[axis][side]) continue;
        const auto [ghost, mirror] = reflection_of(field, axis, side, depth);
        add_values(field, with_range(across, axis, mirror, mirror + 1),
                   field.address(with_range(across, axis, ghost, ghost + 1).lower), layout.strides);
      }
    }
    across =
        with_range(across, axis, layout.within_walls.lower[axis], layout.within_walls.upper[axis]);
  }
}

void zero_ghosts(const FieldState& field) {
  const Box& all = field.layout.allocated;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Box& slab : {with_range(all, axis, all.lower[axis], 0),
                            with_range(all, axis, field.layout.own.upper[axis], all.upper[axis])}) {
      if (!slab.empty()) add_values(field, slab, nullptr, {});
    }
  }
}

}  // namespace
}  // namespace detail

void accumulate_halos(const FieldList& fields) {
  detail::GridState& grid = detail::common_grid("accumulate_halos", fields);
  const detail::HaloWorkspace::Loan work = detail::HaloWorkspace::borrow(grid);
  for (const AnyField& handle : fields) {
    grid.check_call("accumulate_halos", handle.name());
    detail::require_writable("accumulate_halos", detail::state_of(handle));
    if (std::ranges::count(fields, handle) > 1) {
      detail::fail("accumulate_halos: field '", handle.name(), "' is given twice");
    }
    detail::FieldState& field = detail::state_of(handle);
    if (field.shared_faces())
      detail::fail("accumulate_halos cannot take field '", field.name, "', which has shared faces");
    detail::require_deposits_intact(field);
    const detail::Layers ghosts = detail::Coverage{}.missing(field.whole_halo());
    work->parts.push_back({&field, &work->messages.routes(field.options.location, ghosts)});
  }

  for (const detail::HaloPart& part : work->parts) {
    if (!part.field->is_exposed()) detail::ready_for_deposits(*part.field);
    detail::fold_walls(*part.field);
  }
  work->messages.prepare(work->parts, detail::HaloMessages::Direction::from_ghosts);
  work->messages.send([] {});
  for (const auto& [field, routes, component] : work->parts) {
    for (const detail::Routes::Copy& copy : routes->copies) {
      const Box values =
          detail::relative_to(copy.ghosts, detail::relative_to(copy.ghosts.lower, copy.source));
      detail::add_values(*field, values, field->address(copy.ghosts.lower), field->layout.strides);
    }
  }
  work->messages.receive([](const detail::HaloPart& part, const Box& box, const std::byte* values) {
    detail::add_values(*part.field, box, values, detail::dense_strides(box.extents()));
  });
  for (const detail::HaloPart& part : work->parts) {
    detail::zero_ghosts(*part.field);
    detail::after_write(*part.field);
    part.field->storage.ghosts = detail::Ghosts::zeros;
    part.field->storage.deposits_at_risk = false;
  }
}

}  // namespace halocart
