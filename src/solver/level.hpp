#pragma once

#include <memory>
#include <optional>

#include <halocart/program/program.hpp>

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
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() = default;

  void prepare(const FixedWalls& walls, double beta);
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
  double shift_ = 0;
  std::optional<Program> before_, after_;  ///< the smoothing around the visit to the next level
  Groups groups_;
  Transfer transfer_;
  std::unique_ptr<Level> next_;  ///< null on the last level, and on ranks that a merger leaves out
};

}  // namespace halocart::detail
