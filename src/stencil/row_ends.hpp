#pragma once

#include <vector>

#include <halocart/geometry/shape.hpp>

#include "field/wall_layer.hpp"

namespace halocart::detail {

/// The ghosts at both ends of whole x rows, filled just before a sweep reads them. In a pass of
/// their own, each would cost two cache misses; here their rows are in the cache.
class RowEnds {
 public:
  void clear();
  /// Takes on the x ghosts of a field that is read with this shape, if it can. A row must not be
  /// divided among ranks or threads, and no other row may read its ghosts. They do not count as
  /// fresh afterwards. The answer is the same on all ranks.
  bool take(const FieldState& field, const Shape& shape);

  void fill(const Box& rows) const;

 private:
  struct Wall {
    SetLayer set;
    WallLayer layer;
    Index ghost;
  };
  struct Seam {
    const FieldState* field;
    Index ghost;
    Index source;
    Index width;
  };

  std::vector<Wall> walls_;
  std::vector<Seam> seams_;
};

}  // namespace halocart::detail
