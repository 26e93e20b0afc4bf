#include "stencil/stencil_stages.hpp"

#include "field/deposits.hpp"
#include "field/halo_update.hpp"
#include "stencil/kernel_call.hpp"
#include "stencil/pass.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

/// Calls `visit(field, reach, shapes)` for each argument that reads ghosts.
template <class Visit>
void for_each_reach(const Stencil& stencil, const FieldState& domain, const Visit& visit) {
  for (const Argument& argument : stencil.arguments) {
    if (argument.role != Role::read) continue;
    const Reach reach = reach_of(argument, box_of(stencil, domain));
    if (has_offsets(argument.shape) || reach.diagonals)
      visit(*argument.field, reach, argument.shapes);
  }
}

class StencilTask : public Task {
 public:
  void bind(const Stencil& stencil, const FieldState& domain, const Pass& pass) {
    stencil_ = stencil;
    domain_ = &domain;
    call_.emplace(stencil_, domain, memory_, pass.threads());
    call().explain(pass.plan());
    ghosts_.clear();
    wall_values_.clear();
    for_each_reach(stencil, domain, [&](FieldState& field, const Reach& reach, auto /*shapes*/) {
      note_copies(field);
      for (int axis = 0; axis < 3; ++axis) ghosts_.add_ghosts(field, reach, axis);
    });
    for (const Argument& argument : stencil.arguments) {
      if (is_written(argument.role)) wall_values_.add_wall_values(*argument.field);
    }
  }

  void fill_ghosts(const Box& box, const Box& limit) const override {
    ghosts_.fill(intersect(box, call().points()), limit);
  }

  void run(const Box& box, Index thread, std::span<const Prefetch> ahead) const override {
    const Box points = intersect(box, call().points());
    if (!points.empty()) call().visit(points, thread, ahead);
    wall_values_.fill(box);
  }

  void begin_wedges() override {
    HaloUpdate halos(domain_->grid);
    for_each_reach(stencil_, *domain_,
                   [&](FieldState& field, Reach reach, std::span<const Shape> shapes) {
                     note_copies(field);
                     field.walled = {};
                     // `ghosts_` fills the ends of whole rows. Corners stay in, or a later sweep
                     // would ask again.
                     if (!has_wedges(domain_->grid.geometry, 0) && !reach.diagonals)
                       reach.widths[0] = {0, 0};
                     halos.need_copies(field, reach, shapes);
                   });
    halos.start();
    halos.finish();
  }

  void finish() override {
    for (const Argument& argument : stencil_.arguments) {
      if (!is_written(argument.role)) continue;
      outdate_ghosts(*argument.field);
      if (call().replaces(argument)) discard_ghosts(*argument.field);
    }
    call().conclude();
  }

 private:
  [[nodiscard]] const KernelCall& call() const { return call_.value(); }

  Stencil stencil_{};
  const FieldState* domain_ = nullptr;
  KernelMemory memory_;
  std::optional<KernelCall> call_;
  WallFills ghosts_;
  WallFills wall_values_;
};

/// Gives the memory that a field has got in a swap the values on that field's Dirichlet walls.
struct WallValueTask : Task {
  void run(const Box& box, Index /*thread*/, std::span<const Prefetch> /*ahead*/) const override {
    values.fill(box);
  }

  WallFills values;
};

}  // namespace

StencilStage::StencilStage(const Stencil& stencil)
    : stencil_(stencil), domain_(validate_sweep(stencil)) {}

void StencilStage::describe(Footprints& footprints) const {
  const Box box = box_of(stencil_, domain_);
  for (const Argument& argument : stencil_.arguments) {
    if (argument.field == nullptr) continue;
    footprints.add(*argument.field, argument.role,
                   radius_of(*argument.field, reach_of(argument, box)),
                   2 * box.count() > domain_.domain().count());
  }
  footprints.end_task();
}

std::uint64_t StencilStage::key() const {
  return domain_.grid.workspace<KnownKernels>().key_of(stencil_);
}

bool StencilStage::can_tile() {
  // Through an address, a kernel could depend on another in ways that its arguments do not show.
  if (!holds_address_) {
    bool holds = holds_host_address(stencil_.kernel);
    if (!stencil_.kernel.captures.empty())
      MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LOR, domain_.grid.graph);
    holds_address_ = holds;
  }
  // The ranks agree on the outcome of a kernel's first call, so that is a sweep.
  bool can = !*holds_address_ && domain_.grid.workspace<KnownKernels>().find(key()) != nullptr;
  for (const Argument& argument : stencil_.arguments)
    can = can && (argument.field == nullptr || !argument.field->is_exposed());
  for_each_reach(stencil_, domain_,
                 [&](const FieldState& field, const Reach& reach, auto /*shapes*/) {
                   for (int axis = 0; axis < 3; ++axis)
                     can = can && WallFills::can_fill(field, reach, axis);
                 });
  return can;
}

void StencilStage::enlist(int turn, Pass& pass) {
  pass.add<StencilTask>().bind(in_turn(turn), domain_, pass);
}

SwapStage::SwapStage(FieldState& a, FieldState& b) : a_(a), b_(b) { require_swappable(a, b); }

// Two tasks, so that the memory that was just written need not wait for the readers of the other.
void SwapStage::describe(Footprints& footprints) const {
  footprints.swap(a_, b_);
  for (const FieldState* field : {&a_, &b_}) {
    footprints.add(*field, Role::update, {}, false);
    footprints.end_task();
  }
}

void SwapStage::enlist(int /*turn*/, Pass& pass) {
  pass.swap(a_, b_);
  for (const FieldState* field : {&a_, &b_}) {
    WallFills& values = pass.add<WallValueTask>().values;
    values.clear();
    values.add_wall_values(*field);
  }
}

}  // namespace halocart::detail
