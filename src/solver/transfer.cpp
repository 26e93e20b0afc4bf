#include "solver/transfer.hpp"

#include "base/boxes.hpp"
#include "field/halo_update.hpp"

namespace halocart::detail {
namespace {

template <int Most, bool Adds>
struct WeightedSum {
  using Taps = Transfer::Taps<Most>;
  const Taps *x, *y, *z;
  double* to;
  const double* from;
  Index to_y, to_z, from_y, from_z;

  /// Calls `use(row, weight)` for the source rows of a target row.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_row(Index j, Index k, const Use& use) const {
    for (int c = 0; c < z[k].count; ++c) {
      for (int b = 0; b < y[j].count; ++b)
        use(from + y[j].index[b] * from_y + z[k].index[c] * from_z,
            y[j].weight[b] * z[k].weight[c]);
    }
  }

  /// `column(n)` is the weighted sum over the source rows at index n.
  template <class Column>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Index j, Index k, const Column& column) const {
    double& value = to[i + j * to_y + k * to_z];
    double sum = Adds ? value : 0;
    for (int a = 0; a < Most; ++a) sum += x[i].weight[a] * column(x[i].index[a]);
    value = sum;
  }

  /// For a device.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    store(i, j, k, [&](Index n) {
      double sum = 0;
      for_each_row(j, k, [&](const double* row, double weight) { sum += weight * row[n]; });
      return sum;
    });
  }
};

/// The same sums for a host, which finds each column once, in vector loops. The taps along x reach
/// from `first` up to `last`.
template <class Sum>
void sum_by_rows(const Sum sum, const Box box, Index first, Index last) {
  thread_local std::vector<double> line;
  line.resize(last - first);
  double* const columns = line.data();
  for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
    for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
      std::fill_n(columns, last - first, 0.0);
      sum.for_each_row(
          j, k, KOKKOS_LAMBDA(const double* row, double weight) {
            for (Index n = first; n < last; ++n) columns[n - first] += weight * row[n];
          });
      for (Index i = box.lower[0]; i < box.upper[0]; ++i)
        sum.store(i, j, k, KOKKOS_LAMBDA(Index n) { return columns[n - first]; });
    }
  }
}

/// `widths` are the ghosts that the taps reach on an axis that is divided.
template <bool Adds, int Most>
void take_sums(const char* label, FieldState& to, FieldState& from,
               const std::array<Table<Transfer::Taps<Most>>, 3>& taps, std::array<int, 2> widths) {
  Reach reach{.diagonals = true};
  for (int axis = 0; axis < 3; ++axis) {
    if (from.grid.geometry.split.divides(axis)) reach.widths[axis] = widths;
  }
  HaloUpdate update(from.grid);
  update.need_copies(from, reach);
  update.start();
  update.finish();
  const WeightedSum<Most, Adds> sum{taps[0].device(),
                                    taps[1].device(),
                                    taps[2].device(),
                                    reinterpret_cast<double*>(to.storage.origin),
                                    reinterpret_cast<const double*>(from.storage.origin),
                                    to.layout.strides[1],
                                    to.layout.strides[2],
                                    from.layout.strides[1],
                                    from.layout.strides[2]};
  if (fields_on_device()) {
    launch_on_device(label, to.layout.own, sum);
  } else {
    const auto [below, above] = reach.widths[0];
    const Index last = from.layout.own.upper[0] + above;
    for_each_part(label, to.layout.own,
                  [&, first = -below](const Box& part) { sum_by_rows(sum, part, first, last); });
  }
  after_write(to);
}

template <int Most>
void add_tap(Transfer::Taps<Most>& taps, const GridState& source, int axis, Index index,
             double weight) {
  const Geometry& geometry = source.geometry;
  index = geometry.split.divides(axis) ? index - geometry.split.block(source.part).lower[axis]
                                       : wrap(index, geometry.axes[axis].cells());
  for (int n = taps.count; n < Most; ++n) taps.index[n] = static_cast<std::int32_t>(index);
  taps.weight[taps.count++] = weight;
}

}  // namespace

void Transfer::plan(const GridState& fine, const GridState& coarse, const Groups& groups,
                    const FixedWalls& walls) {
  const Box fine_block = fine.geometry.split.block(fine.part);
  const Box coarse_block = coarse.geometry.split.block(coarse.part);
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& fine_axis = fine.geometry.axes[axis];
    const GridAxis& coarse_axis = coarse.geometry.axes[axis];
    std::vector<Taps<2>>& up = up_[axis].values;
    std::vector<Taps<4>>& down = down_[axis].values;
    up.assign(fine_block.extent(axis), {});
    down.assign(coarse_block.extent(axis), {});
    for (const Link& link : links(fine_axis, coarse_axis, groups[axis], walls[axis],
                                  fine_block.lower[axis] - 1, fine_block.upper[axis] + halo)) {
      if (const Index n = link.fine - fine_block.lower[axis]; n >= 0 && n < std::ssize(up))
        add_tap(up[n], coarse, axis, link.coarse, link.weight);
      if (const Index n = link.coarse - coarse_block.lower[axis]; n >= 0 && n < std::ssize(down)) {
        add_tap(down[n], fine, axis, link.fine,
                link.weight * fine_axis.width(false, link.fine) /
                    coarse_axis.width(false, link.coarse));
      }
    }
    up_[axis].publish();
    down_[axis].publish();
  }
}

void Transfer::restrict_to(const Field<double>& coarse, const Field<double>& fine) const {
  take_sums<false>("halocart restrict", state_of(coarse), state_of(fine), down_, {1, halo});
}

void Transfer::add_interpolated(const Field<double>& fine, const Field<double>& coarse) const {
  take_sums<true>("halocart interpolate", state_of(fine), state_of(coarse), up_, {1, 1});
}

}  // namespace halocart::detail
