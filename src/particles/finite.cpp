#include "particles/finite.hpp"

#include "particles/particle_kernels.hpp"

namespace halocart::detail {
namespace {

struct IdUnlessFinite {
  Columns columns;
  std::int64_t* terms;
  Index first;
  int from, to;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    double zero = 0;
    for (int property = from; property < to; ++property) zero *= columns.property(property)[n];
    terms[n - first] = zero == 0 ? INT64_MAX : columns.ids()[n];
  }
};

}  // namespace

std::optional<std::string> find_non_finite(ParticleState& set, int from, int to) {
  std::int64_t id = INT64_MAX;
  reduce_over_particles(
      set, std::array<Argument, 1>{min_into(id)}, [&](const Slot* slots, const Box& places) {
        for_each_point("halocart finite", places,
                       IdUnlessFinite{set.columns(), static_cast<std::int64_t*>(slots[0].base),
                                      places.lower[0], from, to});
      });
  if (id == INT64_MAX) return std::nullopt;
  return text("particle ", id, " of '", set.name, "' has a property that is NaN or infinite");
}

std::optional<std::string> find_non_finite(const AnyParticles& particles) {
  return find_non_finite(state_of(particles), 0, static_cast<int>(particles.properties().size()));
}

}  // namespace halocart::detail
