#include "stencil/kernel_checks.hpp"

#include <functional>

#include "base/boxes.hpp"
#include "base/execution.hpp"
#include "field/halo_update.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

/// A later call guards one point in so many. A guarded point takes about four times as long.
constexpr Index points_per_guarded_one = 2048;
constexpr Index fewest_guarded_points = 32;
/// A program may number its labels by the step. From this many kernels on, labels make no new ones.
constexpr std::size_t most_labels = 1024;

/// Where guarding has a fixed cost that counts, it is done in fewer calls, on more points. A GPU
/// has to be waited for, and on a small block the set-up is a fiftieth of a step.
Index calls_per_guard(const Box& points) {
  if (fields_on_device()) return 64;
  return points.count() < 100'000 ? 8 : 1;
}

/// The rows that are guarded for so many `calls`, at the `turn`-th time. Steps by the golden ratio
/// spread them evenly, so a branch that is taken in a part of the block is met soon, and
/// every point in time.
Box rows_in_turn(const Box& points, Index calls, std::uint64_t turn) {
  const Index each = std::max(points.count() / points_per_guarded_one, fewest_guarded_points);
  const Pieces pieces = Pieces::of_at_most(points, calls * each);
  const double fraction = static_cast<double>(turn * 0x9e3779b97f4a7c15U >> 11U) * 0x1p-53;
  return pieces[static_cast<Index>(fraction * static_cast<double>(pieces.count()))];
}

/// Offsets are at most max_halo, so each fits a byte.
std::uint64_t packed(const Shape& shape) {
  std::uint64_t word = shape.diagonals ? 1 : 0;
  for (int axis = 0; axis < 3; ++axis) {
    word = word << 16U | unsigned{static_cast<std::uint8_t>(shape.lower[axis])} << 8U |
           static_cast<std::uint8_t>(shape.upper[axis]);
  }
  return word;
}

void require_same_arguments(std::string_view label, std::span<const Argument> arguments,
                            const GridState& grid, const Box& box) {
  Checksum call;
  call.add(box.lower, box.upper);
  for (const Argument& argument : arguments) {
    call.add(argument.role, argument.kept_axis, argument.shape.lower, argument.shape.upper,
             argument.shape.diagonals);
    if (argument.field == nullptr) continue;
    // It differs after a write on some ranks only.
    const Coverage& fresh = argument.field->storage.exchanged;
    call.add(argument.field->name, fresh.faces, fresh.diagonals);
    for (const Coverage& own : argument.field->storage.exchanged_by_component)
      call.add(own.faces, own.diagonals);
    for (const Shape& shape : argument.shapes) call.add(packed(shape));
  }
  require_same_call(grid.graph, text("apply('", label, "')"), call.value());
}

}  // namespace

std::uint64_t KnownKernels::key_of(const Stencil& stencil) const {
  const auto& [label, box, arguments, kernel] = stencil;
  std::uint64_t key = reinterpret_cast<std::uintptr_t>(kernel.run);
  for (const Argument& argument : arguments) {
    if (argument.field == nullptr) continue;
    key = checksum_term(checksum_term(key, packed(argument.shape)),
                        argument.field->options.components);
    for (const Shape& shape : argument.shapes) key = checksum_term(key, packed(shape));
  }
  const std::uint64_t labelled = checksum_term(key, std::hash<std::string_view>()(label));
  return histories_.size() < most_labels || histories_.contains(labelled) ? labelled : key;
}

KnownKernels::History* KnownKernels::find(std::uint64_t key) {
  const auto found = histories_.find(key);
  return found == histories_.end() ? nullptr : &found->second;
}

KernelChecks::KernelChecks(const Stencil& stencil, GridState& grid, const Box& box,
                           const Box& points)
    : label_(stencil.label),
      arguments_(stencil.arguments),
      grid_(grid),
      known_(grid.workspace<KnownKernels>()),
      key_(known_.key_of(stencil)),
      guarded_(points) {
  KnownKernels::History* history = known_.find(key_);
  if (history != nullptr) check_turns(label_, arguments_, grid.events, history->last);
  if (grid.checking == Checking::everything || history == nullptr) {
    require_same_arguments(label_, arguments_, grid, box);
    for (const Argument& argument : arguments_) {
      if (argument.role == Role::read && has_offsets(argument.shape)) check_ghosts(*argument.field);
    }
    if (grid.checking == Checking::samples) guarded_ = rows_in_turn(points, 1, 0);
    return;
  }

  agreed_ = false;
  const Index call = history->calls++;
  if (grid.checking != Checking::samples && !points.empty() &&
      intersect(points, history->guarded) != points) {
    history->guarded = history->guarded.empty() ? points : hull(history->guarded, points);
    return;
  }
  const Index interval = calls_per_guard(points);
  guarded_ = call % interval != 0 ? Box{} : rows_in_turn(points, interval, call / interval);
}

void KernelChecks::conclude(const std::string& slip) const {
  const auto report = [&] {
    if (!slip.empty()) fail("stencil '", label_, "' ", slip);
  };
  if (!agreed_) return slip.empty() ? void() : or_abort(report);
  agree(grid_.graph, report);
  KnownKernels::History first{.guarded = guarded_};
  check_turns(label_, arguments_, grid_.events, first.last);
  known_.add(key_, first);
}

}  // namespace halocart::detail
