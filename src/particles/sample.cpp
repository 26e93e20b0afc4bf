#include "base/boxes.hpp"
#include "particles/redistribution.hpp"
#include "particles/support_loop.hpp"

namespace halocart {
namespace detail {
namespace {

constexpr int components_at_once = 8;

template <class S>
struct Sampler {
  const S* origin;
  Index x_step, y_step, z_step, component_step;
  int components;
  Kokkos::Array<double*, components_at_once> results;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool wants(Index /*place*/) { return true; }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void use(Index place, const Support& support) const {
    for (int c = 0; c < components; ++c)
      results[c][place] =
          support.weighted_sum<Most>(origin + c * component_step, x_step, y_step, z_step);
  }
};

/// Returns the places that it leaves to the host.
template <class S>
std::vector<Index> sample_inside(ParticleState& set, const FieldState& field,
                                 std::span<const int> properties) {
  const Strides& steps = field.layout.strides;
  std::vector<Index> left;
  for (int first = 0; first < std::ssize(properties); first += components_at_once) {
    Sampler<S> sampler{reinterpret_cast<const S*>(field.address({}, first)),
                       steps[0],
                       steps[1],
                       steps[2],
                       steps[3],
                       std::min(components_at_once, static_cast<int>(properties.size()) - first),
                       {}};
    for (int c = 0; c < sampler.components; ++c)
      sampler.results[c] = set.columns().property(properties[first + c]);
    left = with_supports(set, field.options.location, sampler,
                         [&](const auto& at) { use_everywhere("halocart sample", set, at); });
  }
  return left;
}

void sample_field(ParticleState& set, const AnyField& field, std::span<const int> properties) {
  const std::vector<Index> left =
      field.type() == ValueType::float64   ? sample_inside<double>(set, state_of(field), properties)
      : field.type() == ValueType::float32 ? sample_inside<float>(set, state_of(field), properties)
                                           : all_places(set);
  ParticleCoupling& coupling = ParticleCoupling::of(set);
  const Pieces pieces =
      Pieces::of_at_most({{}, {std::ssize(left), 1, 1}}, set.grid.thresholds.piece_bytes / 1024);
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    const auto places = std::span(left).subspan(pieces[piece].lower[0], pieces[piece].count());
    coupling.take_as_probes(set, places, first_property);
    const std::span<const double> values = coupling.interpolator.run(field);
    for (std::size_t n = 0; n < properties.size(); ++n)
      write_rows(set, places, &values[n], std::ssize(properties), first_property + properties[n],
                 1);
  }
}

}  // namespace
}  // namespace detail

void AnyParticles::sample(const FieldList& fields,
                          const std::vector<std::string>& properties) const {
  const detail::ProfiledRegion region("halocart particles");
  detail::ParticleState& set = *state_;
  std::vector<int> targets(properties.size());
  std::ranges::transform(properties, targets.begin(),
                         [&](const std::string& name) { return property(name); });
  for (const AnyField& field : fields)
    detail::require_coupled("sample", set, detail::state_of(field));
  if (detail::numbers_per_point(fields) != std::ssize(targets)) {
    detail::fail("sample: the fields have ", detail::numbers_per_point(fields),
                 " numbers at a point, but ", targets.size(), " properties of '", set.name,
                 "' are named to take them");
  }
  detail::settle(set);
  detail::prepare_for_probes(set.grid, fields, set.options.interpolation);
  std::span<const int> rest = targets;
  for (const AnyField& field : fields) {
    const int numbers = detail::numbers_per_point(field);
    detail::sample_field(set, field, rest.first(numbers));
    rest = rest.subspan(numbers);
  }
}

}  // namespace halocart
