#include "particles/particle_kernels.hpp"

#include <cmath>

#include "base/boxes.hpp"
#include "particles/redistribution.hpp"
#include "stencil/device_totals.hpp"

namespace halocart::detail {
namespace {

struct ParticleTerms {
  Buffer terms;
  std::vector<Slot> slots;
  Totals totals;
  DeviceTotals on_device;
};

}  // namespace

void reduce_over_particles(ParticleState& set, std::span<const Argument> reductions,
                           FunctionRef<void(const Slot*, const Box&)> launch) {
  const Box all{{}, {set.own, 1, 1}};
  if (reductions.empty()) return launch(nullptr, all);
  ParticleTerms& work = set.grid.workspace<ParticleTerms>();
  // Few enough for a CPU's caches, or enough to keep a GPU busy.
  const Index at_once =
      std::min(set.own, fields_on_gpu() ? Index{1} << 22U : Index{host_threads()} << 15U);
  or_abort([&] {
    work.terms.reserve("halocart terms", 8 * at_once * std::ssize(reductions));
    if (fields_on_device()) work.on_device.reset(reductions, {});
  });
  work.totals.reset(reductions, {});
  work.slots.resize(reductions.size());
  const Pieces pieces = Pieces::of_at_most(all, at_once);
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    const Box places = pieces[piece];
    for (std::size_t n = 0; n < reductions.size(); ++n)
      work.slots[n] = {.base = work.terms.data() + 8 * at_once * n,
                       .bias = -places.lower[0],
                       .role = reductions[n].role};
    launch(work.slots.data(), places);
    for (std::size_t n = 0; n < reductions.size(); ++n)
      fields_on_device() ? work.on_device.add(n, work.slots[n].base, places)
                         : work.totals.add(n, work.slots[n].base, places);
  }
  if (fields_on_device()) work.on_device.add_to(work.totals);
  work.totals.deliver(set.grid.graph);
}

void run_on_particles(ParticleState& set, std::string_view label,
                      std::span<const Argument> reductions,
                      FunctionRef<void(const ParticleFrame&, const Slot*, const Box&)> launch) {
  const ProfiledRegion region("halocart particles");
  set.grid.check_call("apply", label, set.name, reductions.size());
  if (std::ranges::any_of(reductions,
                          [](const Argument& argument) { return argument.kept_axis >= 0; }))
    fail("kernel '", label,
         "' for particles cannot reduce along an axis; deposit into a field instead");
  ParticleFrame frame{set.columns(), {}, {}, begin_marks(set)};
  const Box block = set.handle.block();
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = set.grid.geometry.axes[axis];
    const bool has_upper_wall = !along.periodic() && block.upper[axis] == along.cells();
    frame.lower[axis] = along.face(block.lower[axis]);
    frame.upper[axis] =
        has_upper_wall ? std::nextafter(along.upper(), HUGE_VAL) : along.face(block.upper[axis]);
  }
  reduce_over_particles(
      set, reductions, [&](const Slot* slots, const Box& places) { launch(frame, slots, places); });
  set.strays = end_marks(set);
  set.is_settled = false;
  try {
    settle(set);
  } catch (const Error& error) {
    fail("after kernel '", label, "', ", error.what());
  }
}

}  // namespace halocart::detail
