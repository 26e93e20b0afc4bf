#pragma once

// A 3D array in host memory that is spread over the ranks, without ghosts.

#include <vector>

#include <mpi.h>

#include <halocart/detail/base/function_ref.hpp>

#include "base/strided.hpp"
#include "geometry/split.hpp"

namespace halocart::detail {

/// Some numbers for each point of a box, without gaps: x fastest, and a point's numbers slowest.
struct DenseArray {
  DenseArray() = default;
  DenseArray(const Box& points, int numbers)
      : box(points),
        scalars(numbers),
        strides(dense_strides(points.extents())),
        values(strides[3] * numbers) {}

  /// `index` is within the box.
  [[nodiscard]] Index place_of(const Index3& index, int scalar = 0) const;

  Box box;
  int scalars = 1;
  Strides strides{};
  std::vector<double> values;
};

/// All of it is collective.
class SpreadArray {
 public:
  /// `split` has a block for each rank of `comm`. Throws Error where memory is short.
  SpreadArray(MPI_Comm comm, Split split, int scalars);

  [[nodiscard]] const Split& split() const { return split_; }
  [[nodiscard]] Box block_of(int rank) const { return split_.block(split_.part_of_rank(rank)); }

  /// Returns the box that `wanted` gives for this rank, and serves the other ranks theirs. A box
  /// may go beyond the ends of `axis`, along which the array then repeats.
  [[nodiscard]] DenseArray fetch(FunctionRef<Box(int rank)> wanted, int axis = 0) const;

  DenseArray own;

 private:
  MPI_Comm comm_;
  Split split_;
};

}  // namespace halocart::detail
