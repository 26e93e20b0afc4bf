#pragma once

#include <memory>
#include <optional>

#include "solver/laplacian.hpp"
#include "solver/merger.hpp"
#include "solver/transfer.hpp"

namespace halocart::detail {

/// A multigrid level, with all coarser ones. The next one has either coarser cells on the same
/// ranks, or the same cells on fewer. The last has one cell. All calls are collective.
class Level {
 public:
  /// `depth` counts the coarsenings so far.
  Level(const Grid& grid, int depth);

  void set_walls(const FixedWalls& walls);
  /// One V-cycle from 0, for `rhs`, into `solution`. It overwrites `scratch`.
  void cycle(double shift);

  [[nodiscard]] Laplacian laplacian(double shift) const { return tables_.with_shift(shift); }

  Field<double> rhs;
  Field<double> solution;
  Field<double> scratch;

 private:
  Level(const Grid& grid, int depth, const std::optional<Split>& fewer);

  LaplacianTables tables_;
  std::optional<Merger> merger_;
  Groups groups_;
  Transfer transfer_;
  std::unique_ptr<Level> next_;  ///< null on the last level, and on ranks that a merger leaves out
};

/// Gives the field walls of these kinds, with values of 0.
void set_plain_walls(const Field<double>& field, const FixedWalls& walls);

}  // namespace halocart::detail
