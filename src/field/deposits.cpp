#include "field/deposits.hpp"

#include "base/boxes.hpp"
#include "field/walls.hpp"

namespace halocart::detail {
namespace {

/// Whether the user's array has ghosts beyond this wall that halocart never writes.
bool is_users_wall(const FieldState& field, int component, int axis, int side) {
  return field.layout.at_wall[axis][side] &&
         field.walls->conditions[component][axis][side].kind == WallKind::none;
}

/// Zeroes the ghosts that halocart fills.
void zero_copies(const FieldState& field) {
  static constexpr std::array<std::byte, 16> zero{};
  SharedBuffer& source = field.grid.staging;
  or_abort([&] { source.reserve("halocart staging", zero.size()); });
  wait_for_device();
  std::ranges::copy(zero, source.host());
  source.to_device(zero.size());
  const Layout& layout = field.layout;
  for (int c = 0; c < field.options.components; ++c) {
    Box all = layout.allocated;
    for (int axis = 0; axis < 3; ++axis) {
      if (is_users_wall(field, c, axis, 0)) all.lower[axis] = 0;
      if (is_users_wall(field, c, axis, 1)) all.upper[axis] = layout.held.upper[axis];
    }
    for (const Box& slab : around(layout.held, all)) {
      if (slab.empty()) continue;
      copy_on_device({field.address(slab.lower) + c * layout.strides[3] * field.value_bytes,
                      layout.strides,
                      source.device(),
                      {},
                      slab.extents(),
                      1,
                      field.value_bytes});
    }
  }
  wait_for_device();
}

}  // namespace

void note_copies(FieldState& field) {
  Ghosts& ghosts = field.storage.ghosts;
  if (ghosts == Ghosts::zeros) ghosts = Ghosts::copies;
  if (ghosts == Ghosts::users) ghosts = Ghosts::copies_over_users;
}

void discard_ghosts(FieldState& field) {
  Ghosts& ghosts = field.storage.ghosts;
  if (ghosts != Ghosts::zeros) ghosts = Ghosts::copies;
}

void ready_for_deposits(FieldState& field) {
  Ghosts& ghosts = field.storage.ghosts;
  if (ghosts == Ghosts::copies || ghosts == Ghosts::copies_over_users) zero_copies(field);
  ghosts = Ghosts::users;
}

}  // namespace halocart::detail
