#pragma once

#include <optional>
#include <vector>

#include <halocart/base/box.hpp>
#include <halocart/geometry/grid_options.hpp>

namespace halocart::detail {

/// Every rank holds all faces of an axis, and this keeps them below 1 GiB.
inline constexpr Index max_cells_per_axis = 100'000'000;

/// A coordinate inside an axis, after wrapping and snapping.
struct AxisPoint {
  double coordinate = 0;
  Index cell = 0;        ///< face(cell) <= coordinate; it is `cells()` on the upper wall
  bool on_face = false;  ///< coordinate == face(cell)
};

/// The coordinates along one axis. All of them derive from the stored faces.
///
/// Indices may lie outside the axis: it repeats where it is periodic, and is mirrored at a wall.
/// `staggered` says that an index counts faces, not cell centres.
class GridAxis {
 public:
  /// Throws Error unless the faces are finite and increase.
  GridAxis(int axis, std::vector<double> faces, bool periodic);
  GridAxis(int axis, const GridOptions& options);

  [[nodiscard]] Index cells() const { return static_cast<Index>(faces_.size()) - 1; }
  [[nodiscard]] bool periodic() const { return periodic_; }
  [[nodiscard]] const std::vector<double>& faces() const { return faces_; }
  [[nodiscard]] double lower() const { return faces_.front(); }
  [[nodiscard]] double upper() const { return faces_.back(); }
  /// How many values a field has along this axis.
  [[nodiscard]] Index values(bool staggered) const {
    return cells() + (staggered && !periodic_ ? 1 : 0);
  }

  [[nodiscard]] double face(Index i) const;
  [[nodiscard]] double coordinate(bool staggered, Index i) const;
  /// The distance from value `i - 1` to value `i`.
  [[nodiscard]] double gap(bool staggered, Index i) const;
  /// The size of the volume that value `i` stands for.
  [[nodiscard]] double width(bool staggered, Index i) const;

  /// Coordinates in `cell` that are this close count as the same.
  [[nodiscard]] double tolerance(Index cell) const;

  /// The first of as many other faces that is not where this axis has it. Faces from a formula may
  /// differ in their last bits between machines, and count as the same.
  [[nodiscard]] std::optional<Index> first_other_face(const std::vector<double>& others) const;

  [[nodiscard]] double rounding() const { return rounding_; }
  /// On a periodic axis, the image of `x` between the two ends.
  [[nodiscard]] double wrapped(double x) const;
  /// The last cell whose lower face is not above `x`, or else the first.
  [[nodiscard]] Index cell_of(double x) const;
  /// Wraps `x`, and moves it onto a face that is within rounding. Nothing where it is then outside
  /// or not finite.
  [[nodiscard]] std::optional<AxisPoint> locate(double x) const;

 private:
  [[nodiscard]] double cell_width(Index i) const;

  std::vector<double> faces_;
  bool periodic_;
  double rounding_ = 0;  ///< 4 ulp of the largest coordinate
};

}  // namespace halocart::detail
