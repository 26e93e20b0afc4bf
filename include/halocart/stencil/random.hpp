#pragma once

#include <cstdint>

#include <halocart/detail/base/series.hpp>
#include <halocart/detail/base/split_mix.hpp>
#include <halocart/geometry/position.hpp>

namespace halocart {

/// A number that is uniform in [0, 1), for kernels and the host. It follows from the seed, the
/// global index of `at` and the counter `n` alone, so it has no state and is the same on any split.
/// For independent numbers at one point, change `n` or the seed.
HALOCART_INLINE_EVERYWHERE double random(std::uint64_t seed, const Position& at,
                                         std::int64_t n = 0) {
  const auto next = [](std::uint64_t state, std::int64_t index) {
    return detail::split_mix(state, static_cast<std::uint64_t>(index));
  };
  const std::uint64_t bits = next(next(next(next(next(seed, 0), n), at.k), at.j), at.i);
  // As the digits of a number from 1 to 2, since few CPUs convert integers in vectors.
  return detail::series::from_bits(detail::series::bits_of(1) | bits >> 12U) - 1;
}

}  // namespace halocart
