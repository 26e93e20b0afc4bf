#pragma once

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// The threads of a GPU's block. Of the sizes that fill a GPU equally well Kokkos takes 128, so
/// that is the one size that can be counted on.
inline constexpr unsigned block_bits = 7;
inline constexpr unsigned block_threads = 1U << block_bits;

/// The points that one block of threads computes.
struct BrickShape {
  Index row = 64;  ///< the threads along x; the others go along y
  Index walk = 8;  ///< the points that each thread takes along z

  friend bool operator==(const BrickShape&, const BrickShape&) = default;
};

}  // namespace halocart::detail
