#include "solver/laplacian.hpp"

namespace halocart::detail {

void LaplacianTables::fill(const Axes& axes, const FixedWalls& walls, double beta) {
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = axes[axis];
    const Index cells = along.cells();
    // How much of a face's coefficient is on the diagonal, where the ghost is the cell itself.
    const auto at_end = [&](int side) {
      if (along.periodic()) return cells > 1 ? 1.0 : 0.0;
      return walls[axis][side] ? 2.0 : 0.0;
    };
    std::vector<double>& table = tables_[axis].values;
    table.resize(3 * cells);
    for (Index i = 0; i < cells; ++i) {
      const double lower = beta / (along.width(false, i) * along.gap(false, i));
      const double upper = beta / (along.width(false, i) * along.gap(false, i + 1));
      table[i] = lower;
      table[cells + i] = upper;
      table[2 * cells + i] =
          (i == 0 ? at_end(0) : 1) * lower + (i == cells - 1 ? at_end(1) : 1) * upper;
    }
    tables_[axis].publish();
  }
}

Laplacian LaplacianTables::with_shift(double shift, bool for_host) const {
  const auto along = [&](int axis) {
    const double* table = for_host ? tables_[axis].values.data() : tables_[axis].device();
    const Index cells = std::ssize(tables_[axis].values) / 3;
    return Laplacian::Along{table, table + cells, table + 2 * cells};
  };
  return {along(0), along(1), along(2), shift};
}

}  // namespace halocart::detail
