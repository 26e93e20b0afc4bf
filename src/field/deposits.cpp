#include "field/deposits.hpp"

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "field/walls.hpp"

namespace halocart::detail {
namespace {

/// Zeroes a value, or with `found` only notes there that it is not 0.
template <class T>
struct GhostAt {
  T* origin;
  Index x_step, y_step, z_step;
  int* found;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T& ghost = origin[i * x_step + j * y_step + k * z_step];
    if (found == nullptr) {
      ghost = T{};
    } else if (ghost != T{}) {
      Kokkos::atomic_exchange(found, 1);
    }
  }
};

/// Whether the user's array has ghosts beyond this wall that halocart never fills.
bool is_users_wall(const FieldState& field, int component, int axis, int side) {
  return field.layout.at_wall[axis][side] &&
         field.walls->conditions[component][axis][side].kind == WallKind::none;
}

template <class T>
void visit_ghosts_of(const FieldState& field, int* found) {
  const Layout& layout = field.layout;
  const auto [x, y, z, component] = layout.strides;
  for (int c = 0; c < field.options.components; ++c) {
    Box all = layout.allocated;
    for (int axis = 0; axis < 3; ++axis) {
      if (is_users_wall(field, c, axis, 0)) all.lower[axis] = 0;
      if (is_users_wall(field, c, axis, 1)) all.upper[axis] = layout.held.upper[axis];
    }
    // By parts, since a complex array from C or Fortran may be less aligned than Kokkos's type.
    const Index parts = info(field.type).scalars;
    for (Index part = 0; part < parts; ++part) {
      T* origin = reinterpret_cast<T*>(field.storage.origin) + c * component * parts + part;
      for (const Box& slab : around(layout.held, all))
        for_each_point("halocart ghosts", slab,
                       GhostAt<T>{origin, x * parts, y * parts, z * parts, found});
    }
  }
}

/// Runs GhostAt on the ghosts that halocart fills.
void visit_ghosts(const FieldState& field, int* found) {
  with_type(field.type, [&]<class T>(T) { visit_ghosts_of<Scalar<T>>(field, found); });
}

}  // namespace

void note_copies(FieldState& field) {
  Storage& storage = field.storage;
  // Most who write to a field leave its ghosts at 0. The answer stays on the device until asked
  // for.
  if (storage.ghosts == Ghosts::users && !field.is_exposed() && !storage.pointer_kept) {
    or_abort([&] { storage.deposits_lost.reserve("halocart lost deposits", sizeof(int)); });
    if (!storage.deposits_at_risk) clear_on_device(storage.deposits_lost.device(), sizeof(int));
    storage.deposits_at_risk = true;
    visit_ghosts(field, storage.deposits_lost.device<int>());
  }
  if (storage.ghosts != Ghosts::asked_for) storage.ghosts = Ghosts::copies;
}

void discard_ghosts(FieldState& field) {
  Storage& storage = field.storage;
  storage.deposits_at_risk = false;
  if (storage.ghosts == Ghosts::users) storage.ghosts = Ghosts::copies;
  // Here no `modify()` need come before the next deposit.
  if (storage.ghosts == Ghosts::copies && (field.is_exposed() || storage.pointer_kept)) {
    visit_ghosts(field, nullptr);
    storage.ghosts = Ghosts::zeros;
  }
}

void ready_for_deposits(FieldState& field) {
  if (field.storage.ghosts == Ghosts::copies) visit_ghosts(field, nullptr);
  field.storage.ghosts = Ghosts::users;
}

void require_deposits_intact(const FieldState& field) {
  const Storage& storage = field.storage;
  if (!storage.deposits_at_risk) return;
  storage.deposits_lost.to_host(sizeof(int));
  agree(field.grid.graph, [&] {
    if (*storage.deposits_lost.host<int>() == 0) return;
    fail("accumulate_halos: a stencil or a probe has overwritten deposits in the ghosts of field '",
         field.name, "'; accumulate before reading the field");
  });
}

}  // namespace halocart::detail
