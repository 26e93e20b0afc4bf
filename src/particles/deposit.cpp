#include <cmath>

#include <halocart/stencil/reductions.hpp>

#include "base/boxes.hpp"
#include "geometry/weights.hpp"
#include "particles/deposit_sums.hpp"
#include "particles/finite.hpp"
#include "particles/particle_kernels.hpp"
#include "particles/redistribution.hpp"
#include "particles/support_loop.hpp"

namespace halocart {
namespace detail {
namespace {

/// A run of places, and a stretch of an axis that only its thread adds to without atomics.
struct Territory {
  Box places;
  double from = 0, to = 0;
};

/// One for each thread. Particles are roughly in order along `axis`, so most lie in their run's
/// stretch.
std::vector<Territory> territories(ParticleState& set, int axis) {
  const int count = set.own >= 1000 ? host_threads() : 1;
  if (count == 1) return {{{{}, {set.own, 1, 1}}, -HUGE_VAL, HUGE_VAL}};
  const GridAxis& along = set.grid.geometry.axes[axis];
  std::vector<Index> firsts(count);
  for (int n = 0; n < count; ++n) firsts[n] = share_of(set.own, n, count)[0];
  const Rows rows = read_rows(set, firsts, first_property);
  std::vector<Index> cells{set.handle.block().lower[axis], set.handle.block().upper[axis]};
  for (int n = 1; n < count; ++n) cells.push_back(along.cell_of(rows.position(n)[axis]));
  std::ranges::sort(cells);
  const int reach = halo_needed(set.options.interpolation);
  std::vector<Territory> all(count);
  for (int n = 0; n < count; ++n)
    all[n] = {{{firsts[n], 0, 0}, {share_of(set.own, n, count)[1], 1, 1}},
              along.face(cells[n] + reach),
              along.face(cells[n + 1] - reach)};
  return all;
}

/// With atomics it takes the particles outside a stretch, and without them those inside.
template <bool Atomic>
struct Depositor {
  const double* amounts;
  DepositSums sums;
  const double* coordinates;
  double from = 0, to = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool wants(Index place) const {
    return (coordinates[place] >= from && coordinates[place] < to) != Atomic &&
           sums.band.holds(amounts[place]);
  }

  template <int Most>
  KOKKOS_FORCEINLINE_FUNCTION void use(Index place, const Support& support) const {
    sums.add<Most, Atomic>(support, amounts[place]);
  }
};

struct DepositProbe {
  const Support* supports;
  const double* amounts;
  DepositSums sums;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    sums.add<4, true>(supports[n], amounts[supports[n].point]);
  }
};

/// Adds the sums to a field, and clears them.
template <class S>
struct TakeSums {
  DepositSums sums;
  double high_unit, low_unit;
  S* origin;
  Index x_step, y_step, z_step;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    unsigned long long& high = sums.words[i + j * sums.y_step + k * sums.z_step];
    unsigned long long& low = (&high)[sums.low_step];
    const double sum = static_cast<double>(static_cast<std::int64_t>(high)) * high_unit +
                       static_cast<double>(static_cast<std::int64_t>(low)) * low_unit;
    S& value = origin[i * x_step + j * y_step + k * z_step];
    value = static_cast<S>(value + sum / sums.band.scale_1 / sums.band.scale_2);
    high = low = 0;
  }
};

/// The size of an amount, for the largest that is not above `top`, and for the least above 0.
struct AmountSizes {
  const double* amounts;
  double top;
  double *largest, *least;
  Index first;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    const double size = amounts[n] < 0 ? -amounts[n] : amounts[n];
    largest[n - first] = size > top ? 0 : size;
    least[n - first] = size == 0 ? top : size;
  }
};

class Deposit {
 public:
  Deposit(ParticleState& set, int property, FieldState& field, int component)
      : set_(set),
        coupling_(ParticleCoupling::of(set)),
        property_(property),
        field_(field),
        component_(component),
        weight_bits_(coupling_.weight_bits(field.options.location)),
        sums_(sums_field()) {}

  void run() {
    if (weight_bits_ > 32) refuse_widths();
    Index crowd = 0;
    for (double top = HUGE_VAL, least = 0; least <= top;) {
      double largest = 0;
      reduce_over_particles(
          set_, std::array<Argument, 2>{max_into(largest), min_into(least)},
          [&](const Slot* slots, const Box& places) {
            for_each_point("halocart amounts", places,
                           AmountSizes{set_.columns().property(property_), top,
                                       static_cast<double*>(slots[0].base),
                                       static_cast<double*>(slots[1].base), places.lower[0]});
          });
      if (largest <= 0) break;
      if (!std::isfinite(largest))
        fail("deposit: ", find_non_finite(set_, property_, property_ + 1).value());
      if (crowd == 0) crowd = largest_crowd();
      const Band band(largest, crowd, weight_bits_);
      const DepositSums sums = add_band(band);
      field_.type == ValueType::float64 ? take<double>(sums) : take<float>(sums);
      top = band.floor;
    }
    after_overwrite(field_, false);
  }

 private:
  Field<std::int64_t> sums_field() {
    std::optional<Field<std::int64_t>>& sums =
        coupling_.sums.at(static_cast<int>(field_.options.location));
    if (sums) return *sums;
    FieldOptions options{.halo = 0, .location = field_.options.location, .components = 2};
    for (int axis = 0; axis < 3; ++axis) {
      if (set_.grid.geometry.split.divides(axis))
        options.halo.widths[axis] = halo_needed(set_.options.interpolation);
    }
    return sums.emplace(set_.handle, "deposits of " + set_.name, options);
  }

  template <bool Atomic>
  [[nodiscard]] Depositor<Atomic> depositor(const DepositSums& sums, int axis) const {
    return {set_.columns().property(property_), sums, set_.columns().position(axis)};
  }

  template <bool Atomic>
  std::vector<Index> add_on_host(const DepositSums& sums, int axis,
                                 const std::vector<Territory>& all) {
    return with_supports(set_, field_.options.location, depositor<Atomic>(sums, axis),
                         [&](const auto& anywhere) {
                           run_tasks("halocart deposit", std::ssize(all), [&](Index n) {
                             auto at = anywhere;
                             at.user.from = all[n].from;
                             at.user.to = all[n].to;
                             use_on_host(at, all[n].places);
                           });
                         });
  }

  /// A bound on the particles that one value gets a share of. Room for all of a huge set in each
  /// sum would cost digits.
  Index largest_crowd() {
    if (set_.count <= set_.grid.thresholds.uncounted_particles) return set_.count;
    add_band(Band::for_counting());
    const Index most = max(sums_);
    sums_.fill(0);
    return most;
  }

  DepositSums add_band(const Band& band) {
    const Strides steps = sums_.strides();
    const DepositSums sums{band,
                           reinterpret_cast<unsigned long long*>(state_of(sums_).storage.origin),
                           steps[1], steps[2], steps[3]};
    const int axis = set_.handle.block().extent(2) > 1 ? 2 : 1;
    std::vector<Index> left;
    if (fields_on_device()) {
      left = with_supports(set_, field_.options.location, depositor<true>(sums, axis),
                           [&](const auto& at) { use_everywhere("halocart deposit", set_, at); });
    } else if constexpr (!gpu_build) {
      const std::vector<Territory> all = territories(set_, axis);
      left = add_on_host<false>(sums, axis, all);
      if (all.size() > 1)
        std::ranges::copy(add_on_host<true>(sums, axis, all), std::back_inserter(left));
    }
    const Pieces pieces =
        Pieces::of_at_most({{}, {std::ssize(left), 1, 1}}, set_.grid.thresholds.piece_bytes / 1024);
    try {
      agree(set_.grid.graph, [&] {
        for (Index n = 0; n < pieces.count(); ++n)
          add_as_probes(sums, std::span(left).subspan(pieces[n].lower[0], pieces[n].count()));
      });
    } catch (const Error&) {
      coupling_.sums = {};  // they are not clear
      throw;
    }
    accumulate_halos(sums_);
    return sums;
  }

  void add_as_probes(const DepositSums& sums, std::span<const Index> places) {
    const Rows rows = coupling_.take_as_probes(set_, places, first_property + property_ + 1);
    std::vector<double>& amounts = coupling_.amounts.values;
    amounts.resize(places.size());
    for (Index n = 0; n < rows.count(); ++n) amounts[n] = rows[n][rows.width - 1];
    coupling_.amounts.publish();
    const Table<Support>& supports = coupling_.interpolator.supports(field_, component_);
    for (const Support& support : supports.values) {
      if (reach_of(support.x) * reach_of(support.y) * reach_of(support.z) >=
          std::ldexp(1.0, weight_bits_))
        refuse_widths();
    }
    for_each_point("halocart deposit", {{}, {rows.count(), 1, 1}},
                   DepositProbe{supports.device(), coupling_.amounts.device(), sums});
  }

  [[noreturn]] void refuse_widths() const {
    fail("deposit: neighbouring cells of field '", field_.name,
         "' differ too much in width for cubic weights; use linear ones");
  }

  static double reach_of(const Taps& taps) {
    double largest = 0;
    for (int n = 0; n < taps.count; ++n) largest = std::max(largest, std::abs(taps.weight[n]));
    return largest;
  }

  template <class S>
  void take(const DepositSums& sums) const {
    const Strides& steps = field_.layout.strides;
    for_each_point("halocart deposited", field_.layout.own,
                   TakeSums<S>{sums, std::ldexp(1.0, weight_bits_ - sums.band.bits),
                               std::ldexp(1.0, weight_bits_ - 2 * sums.band.bits),
                               reinterpret_cast<S*>(field_.address({}, component_)), steps[0],
                               steps[1], steps[2]});
  }

  ParticleState& set_;
  ParticleCoupling& coupling_;
  int property_;
  FieldState& field_;
  int component_;
  int weight_bits_;
  Field<std::int64_t> sums_;
};

}  // namespace
}  // namespace detail

void AnyParticles::deposit(const std::string& property, const AnyField& field,
                           int component) const {
  const detail::ProfiledRegion region("halocart particles");
  detail::ParticleState& set = *state_;
  detail::FieldState& target = detail::state_of(field);
  set.grid.check_call("deposit", set.name, property, field.name(), component);
  const int column = this->property(property);
  detail::require_coupled("deposit", set, target);
  detail::require_writable("deposit", target);
  if (field.type() != ValueType::float32 && field.type() != ValueType::float64)
    detail::fail("deposit needs a field of float or double, but '", field.name(), "' has ",
                 detail::info(field.type()).name);
  const auto [first, last] = detail::chosen_components("deposit", component, target);
  detail::settle(set);
  for (int c = first; c < last; ++c) detail::Deposit(set, column, target, c).run();
}

}  // namespace halocart
