#pragma once

#include <array>
#include <memory>
#include <vector>

#include <mpi.h>

#include <halocart/base/box.hpp>
#include <halocart/geometry/grid_options.hpp>

namespace halocart {

class Grid;

namespace detail {
struct GridState;
GridState& state_of(const Grid& grid);
Grid grid_of(std::shared_ptr<GridState> state);
}  // namespace detail

/// A 3D Cartesian grid, cut into one block for each rank. It is a handle: copies are the same grid.
/// Only making one is collective.
///
/// Every rank number that halocart takes or gives is a rank of `comm()`.
class Grid {
 public:
  /// Collective over `comm`, whose ranks keep their numbers.
  Grid(MPI_Comm comm, const GridOptions& options);

  /// Takes the split of an existing code: `block` holds this rank's cells, and stays on this rank.
  /// The blocks may be uneven and in any order, but each cut must run through the whole grid.
  /// Collective over `comm`.
  static Grid adopt(MPI_Comm comm, const GridOptions& options, const Box& block);

  /// A Cartesian communicator with the dimensions x, y, z. halocart sends nothing on it.
  [[nodiscard]] MPI_Comm comm() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  /// The number of ranks along each axis.
  [[nodiscard]] std::array<int, 3> ranks() const;

  [[nodiscard]] Index3 cells() const;
  [[nodiscard]] Point lower() const;
  [[nodiscard]] Point upper() const;
  [[nodiscard]] std::array<bool, 3> periodic() const;
  /// The coordinates of the `cells + 1` faces.
  [[nodiscard]] const std::vector<double>& faces(AnyAxis axis) const;

  /// The cells of this rank, or of another.
  [[nodiscard]] Box block() const;
  [[nodiscard]] Box block(int rank) const;

  friend bool operator==(const Grid&, const Grid&) = default;

 private:
  explicit Grid(std::shared_ptr<detail::GridState> state) : state_(std::move(state)) {}
  friend detail::GridState& detail::state_of(const Grid& grid);
  friend Grid detail::grid_of(std::shared_ptr<detail::GridState> state);

  std::shared_ptr<detail::GridState> state_;
};

}  // namespace halocart
