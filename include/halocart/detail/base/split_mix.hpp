#pragma once

#include <cstdint>

#include <halocart/detail/base/build.hpp>

namespace halocart::detail {

/// The n-th number of the generator SplitMix64 (Steele, Lea and Flood, 2014), from 0. It is a
/// bijection of the seed. The checksums of stored files are made from it.
HALOCART_INLINE_EVERYWHERE constexpr std::uint64_t split_mix(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t z = seed + (n + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31U);
}

}  // namespace halocart::detail
