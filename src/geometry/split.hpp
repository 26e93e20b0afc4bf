#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// A block's place among the blocks along each axis, or their number.
using Parts = std::array<int, 3>;

/// How messages give indices. From 1, a range includes its upper end, as in Fortran.
enum class Counting : std::uint8_t { from_zero, from_one };

/// The cells cut into blocks. Blocks may be empty. Ranks are numbered as in a Cartesian
/// communicator, with z fastest.
class Split {
 public:
  /// Each axis has its cuts from 0 to the cell count, never decreasing.
  explicit Split(std::array<std::vector<Index>, 3> cuts);

  /// Block sizes within one cell of each other.
  static Split even(const Index3& cells, const Parts& parts);
  /// The split that has the given blocks, in any order. Throws Error, naming the ranks, where there
  /// is none.
  static Split from_blocks(const Index3& cells, std::span<const Box> blocks,
                           Counting counting = Counting::from_zero);

  [[nodiscard]] const std::vector<Index>& cuts(int axis) const { return cuts_[axis]; }
  [[nodiscard]] int parts(int axis) const { return static_cast<int>(cuts_[axis].size()) - 1; }
  [[nodiscard]] Parts parts() const { return {parts(0), parts(1), parts(2)}; }
  /// The part that holds `cell`. The last one also holds the upper wall's face.
  [[nodiscard]] int part_of(int axis, Index cell) const;
  [[nodiscard]] Parts part_of(const Index3& cell) const;
  /// The cells across the thinnest block that is not empty.
  [[nodiscard]] Index thinnest(int axis) const { return thinnest_[axis]; }
  /// The cells across the thickest block on each axis.
  [[nodiscard]] const Index3& largest() const { return largest_; }
  /// Whether more than one block along `axis` has cells.
  [[nodiscard]] bool divides(int axis) const { return largest_[axis] < cuts_[axis].back(); }

  [[nodiscard]] Box block(const Parts& part) const;
  [[nodiscard]] int rank_of(const Parts& part) const {
    return (part[0] * parts(1) + part[1]) * parts(2) + part[2];
  }
  [[nodiscard]] Parts part_of_rank(int rank) const {
    return {rank / (parts(1) * parts(2)), rank / parts(2) % parts(1), rank % parts(2)};
  }

 private:
  std::array<std::vector<Index>, 3> cuts_;
  Index3 thinnest_{};
  Index3 largest_{};
};

/// The ranks along each axis with the least halo cost, among those that agree with the non-zero
/// entries of `wanted` and leave blocks on a divided axis at least `thickness` cells.
std::optional<Parts> best_parts(const Index3& cells, int ranks, const Parts& wanted = {},
                                const Index3& thickness = {1, 1, 1});

/// As `best_parts`, but throws Error with a way out.
Parts choose_parts(const Index3& cells, int ranks, const Parts& wanted);

}  // namespace halocart::detail
