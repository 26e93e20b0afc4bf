#pragma once

// The loop of a sample or a deposit: it finds each particle's support, and hands that to a *user*,
// which has these two device functions:
//
//   bool wants(Index place)
//   template <int Most> void use(Index place, const Support&), with no more taps along an axis

#include <array>
#include <cmath>

#include <halocart/detail/particles/particle_loop.hpp>
#include <halocart/detail/stencil/loop_marks.hpp>

#include "particles/coupling.hpp"

namespace halocart::detail {

template <int Size, class User>
struct SupportAt {
  SupportFinder finder;
  User user;
  MarkList near_walls;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    if (!user.wants(n)) return;
    Support support;
    if (!finder.find<Size>(n, support)) return mark(near_walls, n);
    user.template use<Size>(n, support);
  }
};

/// Linear weights along one axis, for as many particles as the first cache level holds with ease. A
/// CPU finds those in vectors, and so is not held up by each one's divisions.
struct TapBatch {
  static constexpr int size = 128;

  /// It guesses each gap as if the axis were uniform. Where that fails, or a point is near a face
  /// or a value, it clears `is_found`.
  void find(const AxisFinder axis, const double* points, int count, double* is_found) {
    const double shift = axis.staggered ? 0 : 0.5;
    const int offset = axis.first + (axis.staggered ? 0 : 1);
    HALOCART_VECTOR_ROW
    for (int n = 0; n < count; ++n) {
      const double x = points[n];
      const int guess =
          std::min(static_cast<int>((x - axis.lower) * axis.cells_per_length + shift), axis.cells);
      const double lower = axis.gaps[guess].lower;
      const double upper = axis.gaps[guess].upper;
      const double face = axis.gaps[guess].face;
      first[n] = guess - offset;
      lower_weight[n] = lagrange_factor(x, lower, upper);
      upper_weight[n] = lagrange_factor(x, upper, lower);
      const double clearance = std::min(std::min(x - lower, upper - x), std::abs(x - face));
      is_found[n] = clearance > axis.tolerance ? is_found[n] : 0;
    }
  }

  std::array<int, size> first;
  std::array<double, size> lower_weight, upper_weight;

  [[nodiscard]] Taps taps(int n) const {
    return {{{lower_weight[n], upper_weight[n]}}, {{first[n], first[n] + 1}}, 2};
  }
};

/// `FlatY` and `FlatZ` are constants so that the user's loops have constant lengths.
template <bool FlatY, bool FlatZ, class User>
HALOCART_FAST_LOOP void use_in_batches(const SupportAt<2, User>& anywhere, const Box& places) {
  const SupportFinder& finder = anywhere.finder;
  const User user = anywhere.user;  // a copy, which no store can be taken to overwrite
  constexpr Taps flat{{{1}}, {{0}}, 1};
  std::array<TapBatch, 3> batches;
  std::array<double, TapBatch::size> is_found;
  std::array<Index, TapBatch::size> missed;
  for (Index first = places.lower[0]; first < places.upper[0]; first += TapBatch::size) {
    const auto count = static_cast<int>(std::min<Index>(TapBatch::size, places.upper[0] - first));
    int wanted = 0;
    while (wanted < count && !user.wants(first + wanted)) ++wanted;
    if (wanted == count) continue;
    is_found.fill(1);
    batches[0].find(finder.x, finder.columns.position(0) + first, count, is_found.data());
    if (!FlatY)
      batches[1].find(finder.y, finder.columns.position(1) + first, count, is_found.data());
    if (!FlatZ)
      batches[2].find(finder.z, finder.columns.position(2) + first, count, is_found.data());
    int misses = 0;
    for (int n = 0; n < count; ++n) {
      if (is_found[n] == 0) {
        missed[misses++] = first + n;
      } else if (user.wants(first + n)) {
        user.template use<2>(first + n, {batches[0].taps(n), FlatY ? flat : batches[1].taps(n),
                                         FlatZ ? flat : batches[2].taps(n), 0});
      }
    }
    for (int n = 0; n < misses; ++n) anywhere(missed[n], 0, 0);
  }
}

/// Calls `launch` with the SupportAt of the set's interpolation. Returns the places of the
/// particles that were left out, which the host must treat as probes.
template <class User, class Launch>
std::vector<Index> with_supports(ParticleState& set, Location location, const User& user,
                                 const Launch& launch) {
  const SupportFinder finder = ParticleCoupling::of(set).finder(set, location);
  const MarkList marks = begin_marks(set);
  if (set.options.interpolation == Interpolation::nearest)
    launch(SupportAt<1, User>{finder, user, marks});
  if (set.options.interpolation == Interpolation::linear)
    launch(SupportAt<2, User>{finder, user, marks});
  if (set.options.interpolation == Interpolation::cubic)
    launch(SupportAt<4, User>{finder, user, marks});
  return end_marks(set);
}

/// For some places, on this thread of the host.
template <int Size, class User>
void use_on_host(const SupportAt<Size, User>& at, const Box& places) {
  if constexpr (Size != 2) {
    loop_over(places, at);
  } else if (!at.finder.z.is_flat) {
    use_in_batches<false, false>(at, places);
  } else {
    at.finder.y.is_flat ? use_in_batches<true, true>(at, places)
                        : use_in_batches<false, true>(at, places);
  }
}

/// For all of the rank's particles, in parallel, where they live.
template <int Size, class User>
void use_everywhere(std::string_view label, const ParticleState& set,
                    const SupportAt<Size, User>& at) {
  const Box all{{}, {set.own, 1, 1}};
  if (fields_on_device()) return for_each_point(label, all, at);
  if constexpr (!gpu_build)
    for_each_part(label, all, [&](const Box& part) { use_on_host(at, part); });
}

}  // namespace halocart::detail
