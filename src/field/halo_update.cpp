#include "field/halo_update.hpp"

#include <algorithm>

#include "base/boxes.hpp"
#include "base/stopwatch.hpp"
#include "field/deposits.hpp"
#include "field/host_copies.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// Leaves out the axes without ghost storage, and adds what wall ghosts are made from.
Reach complete(const FieldState& field, Reach reach) {
  const Geometry& geometry = field.grid.geometry;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<int, 2>& widths = reach.widths[axis];
    const int wider = std::max(widths[0], widths[1]);
    if (field.layout.collapsed[axis]) {
      widths = {0, 0};
    } else if (!(field.wrapped && field.wrapped->sides) && widths[0] != widths[1] &&
               !geometry.axes[axis].periodic() && wider >= geometry.split.thinnest(axis)) {
      widths = {wider, wider};  // a mirror image may lie among the opposite side's ghosts
    }
  }
  return reach;
}

/// What is left of `reach` for a component that is read within `shape`.
Reach narrowed(Reach reach, const Shape& shape) {
  reach.diagonals = shape.diagonals;
  for (int axis = 0; axis < 3; ++axis) {
    auto& [lower, upper] = reach.widths[axis];
    lower = std::clamp(-shape.lower[axis], 0, lower);
    upper = std::clamp(shape.upper[axis], 0, upper);
    reach.diagonals = reach.diagonals || reach.overhang[axis];
  }
  return reach;
}

Layers missing_layers(const FieldState& field, const Coverage& fresh, const Reach& wanted) {
  Layers missing = fresh.missing(wanted);
  if (missing != Layers{} && field.shared_faces()) missing.shared = SharedFaces::kept;
  return missing;
}

/// The block and its ghosts within `reach`, in local indices.
Box region_of(const Layout& layout, const Reach& reach) {
  Box region = layout.own;
  for (int axis = 0; axis < 3; ++axis) {
    region.lower[axis] -= reach.widths[axis][0];
    region.upper[axis] += reach.widths[axis][1];
    if (reach.overhang[axis] && layout.at_wall[axis][1]) ++region.upper[axis];
  }
  return intersect(region, layout.allocated);  // a wrapped array has no room for the overhang
}

/// Whether the block is so thin that a wall ghost mirrors a value of another rank.
bool mirrors_neighbour(const HaloWorkspace::StaleWalls& stale) {
  const Layout& layout = stale.field->layout;
  const Box region = region_of(layout, stale.reach);
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = layout.own.upper[axis];
    const Index mirrored = on_faces(stale.field->options.location, axis) ? count - 1 : count;
    const std::array depths{-region.lower[axis], region.upper[axis] - count};
    for (int side = 0; side < 2; ++side) {
      if (layout.at_wall[axis][side] && layout.at_neighbour[axis][1 - side] &&
          depths[side] > mirrored) {
        return true;
      }
    }
  }
  return false;
}

std::uint64_t ghost_checksum(const HaloPart& part) {
  Checksum checksum;
  std::vector<std::byte> bytes;
  const auto add = [&](const Box& box) {
    bytes.resize(part.bytes_of(box));
    download(*part.field, box, bytes.data(), dense_strides(box.extents()), part.component);
    checksum.add(bytes);
  };
  for (const Routes::Neighbour& neighbour : part.routes->neighbours) {
    std::ranges::for_each(neighbour.receives, add);
  }
  for (const Routes::Copy& copy : part.routes->copies) add(copy.ghosts);
  return checksum.value();
}

}  // namespace

HaloWorkspace::Loan HaloWorkspace::borrow(GridState& grid) {
  auto& all = grid.workspace<std::deque<HaloWorkspace>>();
  const auto idle = std::ranges::find(all, false, &HaloWorkspace::in_use);
  HaloWorkspace& work = idle != all.end() ? *idle : all.emplace_back(grid);
  work.in_use = true;
  work.messages.begin_call();
  work.parts.clear();
  work.walls.clear();
  return Loan(&work);
}

HaloUpdate::HaloUpdate(GridState& grid) : grid_(grid), work_(HaloWorkspace::borrow(grid)) {}

void HaloUpdate::need(FieldState& field, const Reach& reach, std::span<const Shape> shapes) {
  if (field.is_exposed() && !field.wrapped) after_wall_change(field);
  // A custom wall may read any component, and anything that its kernel has captured.
  const bool any_custom = field.walls->any_custom();
  if (any_custom) shapes = {};
  const Reach wanted = field.walled.widened(complete(field, reach));
  need_copies(field, wanted, shapes);
  if (field.walled.covers(wanted)) return;
  if (!field.is_exposed() && !any_custom && shapes.empty())
    field.walled = field.walled.with(wanted);
  work_->walls.push_back({&field, wanted});
}

void HaloUpdate::need_copies(FieldState& field, const Reach& reach, std::span<const Shape> shapes) {
  const Reach wanted = complete(field, reach);
  waiting_ = widest(waiting_, wanted.widths);
  Storage& storage = field.storage;
  if (shapes.empty()) return add_part(field, all_components, storage.exchanged, wanted);
  storage.exchanged_by_component.resize(shapes.size(), storage.exchanged);
  for (int c = 0; c < std::ssize(shapes); ++c) {
    const Reach own = complete(field, narrowed(reach, shapes[c]));
    if (!storage.exchanged.covers(own)) add_part(field, c, storage.exchanged_by_component[c], own);
  }
}

void HaloUpdate::add_part(FieldState& field, int component, Coverage& fresh, const Reach& wanted) {
  const Layers missing = missing_layers(field, fresh, wanted);
  if (!field.is_exposed()) fresh = fresh.with(wanted);
  if (missing == Layers{}) return;
  work_->parts.push_back(
      {&field, &work_->messages.routes(field.options.location, missing), component});
}

void HaloUpdate::need_copies(FieldState& field, const Reach& reach, NearRoutes& near) {
  const Reach wanted = complete(field, reach);
  Layers missing = missing_layers(field, field.storage.exchanged, wanted);
  if (missing == Layers{}) return;
  // Not the wider corners that it would take to count them as fresh: `near` could not cut those.
  if (missing.diagonals != Widths{}) missing.diagonals = wanted.widths;
  const Location location = field.options.location;
  const Routes* routes = near.of(work_->messages.routes(location, missing), location, missing);
  if (routes != nullptr) work_->parts.push_back({&field, routes});
}

void HaloUpdate::start() {
  if (work_->parts.empty() && work_->walls.empty()) {
    waiting_ = {};
    return;
  }
  const Stopwatch stopwatch(grid_.halo_seconds, unfenced_clock);
  const ProfiledRegion profiled("halocart exchange");
  HaloMessages& messages = work_->messages;
  if (!work_->parts.empty()) ++grid_.exchanges;
  if (work_->parts.empty()) {
    fill_local_walls();
  } else if (std::ranges::any_of(work_->walls, mirrors_neighbour)) {
    messages.fetch(work_->parts);
    fill_local_walls();
  } else {
    pending_ = messages.prepare(work_->parts, HaloMessages::Direction::to_ghosts);
    messages.send([&] { fill_local_walls(); });
  }
  if (!pending_) waiting_ = {};
}

/// Those that wait for no message.
void HaloUpdate::fill_local_walls() {
  work_->regions.clear();
  for (const auto& [field, reach] : work_->walls) {
    const Layout& layout = field->layout;
    Box region = region_of(layout, reach);
    for (int axis = 0; axis < 3 && pending_; ++axis) {
      if (layout.at_neighbour[axis][0]) region.lower[axis] = 0;
      if (layout.at_neighbour[axis][1]) region.upper[axis] = layout.own.upper[axis];
    }
    work_->regions.push_back({field, region, reach.diagonals});
  }
  fill_walls(grid_, work_->regions);
}

/// The wall ghosts beside those that came from other ranks.
void HaloUpdate::fill_walls_by_neighbours() {
  work_->regions.clear();
  for (const auto& [field, reach] : work_->walls) {
    if (!reach.diagonals) continue;
    const Layout& layout = field->layout;
    const Box region = region_of(layout, reach);
    for (int axis = 0; axis < 3; ++axis) {
      const std::array slabs{with_range(region, axis, region.lower[axis], 0),
                             with_range(region, axis, layout.own.upper[axis], region.upper[axis])};
      for (int side = 0; side < 2; ++side) {
        if (layout.at_neighbour[axis][side] && !slabs[side].empty())
          work_->regions.push_back({field, slabs[side], true});
      }
    }
  }
  fill_walls(grid_, work_->regions);
}

void HaloUpdate::poll() {
  if (pending_) work_->messages.poll();
}

void HaloUpdate::set_aside() {
  if (!pending_) return;
  work_->messages.post_unsent();
  join_streams();
  aside_ = true;
}

void HaloUpdate::abandon() {
  if (std::exchange(pending_, false)) work_->messages.receive([](const auto&...) {});
}

void HaloUpdate::finish(FunctionRef<void()> rim) {
  if (!pending_) return rim();
  const Stopwatch stopwatch(grid_.halo_seconds, unfenced_clock);
  const ProfiledRegion profiled("halocart exchange");
  pending_ = false;
  if (aside_) fork_streams();
  work_->messages.receive_ghosts([&] {
    fill_walls_by_neighbours();
    rim();
  });
}

void after_fill(FieldState& field, int component) {
  // Whoever can write at any time may have written to the ghosts.
  if (field.is_exposed() || field.storage.pointer_kept) field.storage.ghosts = Ghosts::users;
  after_overwrite(field, field.components(component).count == field.options.components);
}

void after_overwrite(FieldState& field, bool whole) {
  after_write(field);
  if (whole) discard_ghosts(field);
  if (!field.shared_faces()) return;
  const HaloWorkspace::Loan work = HaloWorkspace::borrow(field.grid);
  HaloMessages& messages = work->messages;
  const HaloPart part{
      &field, &messages.routes(field.options.location, {.shared = SharedFaces::overwritten})};
  messages.fetch({&part, 1});
}

void check_ghosts(FieldState& field) {
  if (field.grid.checking != Checking::everything) return;
  const HaloWorkspace::Loan work = HaloWorkspace::borrow(field.grid);
  const auto add = [&](const Coverage& fresh, int component) {
    if (fresh == Coverage{}) return;
    work->parts.push_back(
        {&field, &work->messages.routes(field.options.location, fresh.layers()), component});
  };
  add(field.storage.exchanged, all_components);
  for (int c = 0; const Coverage& fresh : field.storage.exchanged_by_component) add(fresh, c++);
  if (work->parts.empty()) return;
  const auto checksum = [&] {
    Checksum all;
    for (const HaloPart& part : work->parts) all.add(ghost_checksum(part));
    return all.value();
  };
  const std::uint64_t before = checksum();
  work->messages.fetch(work->parts);
  agree(field.grid.graph, [&] {
    if (checksum() == before) return;
    fail("ghosts of field '", field.name, "' on rank ", field.grid.rank,
         " differ from their owner's values; write only inside a modify() scope, or call "
         "mark_modified() afterwards");
  });
}

}  // namespace halocart::detail

void halocart::exchange_halos(const FieldList& fields) {
  detail::GridState& grid = detail::common_grid("exchange_halos", fields);
  for (const AnyField& field : fields) {
    grid.check_call("exchange_halos", field.name());
    detail::after_write(detail::state_of(field));
    detail::state_of(field).storage.ghosts = detail::Ghosts::asked_for;
  }
  detail::HaloUpdate update(grid);
  for (const AnyField& field : fields) {
    update.need(detail::state_of(field), detail::state_of(field).whole_halo());
  }
  update.start();
  update.finish();
  detail::wait_for_device(detail::Wait::exchange_halos);
}
