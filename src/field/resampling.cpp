// The values are remapped along one axis after another. Each line is worked on by itself, so the
// split cannot show, and it is fetched with only so many others as fit a small buffer.

#include "field/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <halocart/detail/base/for_each_part.hpp>
#include <halocart/field/resample.hpp>

#include "field/host_copies.hpp"
#include "field/spread_array.hpp"
#include "geometry/axis_remap.hpp"

namespace halocart::detail {
namespace {

/// Between a field's values without gaps and a box of an array. An integer travels as its bits.
template <bool ToArray>
void convert_values(ValueType type, std::byte* values, DenseArray& array, const Box& box) {
  const int bytes = info(type).scalar_bytes();
  const bool is_single = bytes == 4 && type >= ValueType::float32;
  loop_over(box, [&](Index i, Index j, Index k) {
    for (int scalar = 0; scalar < array.scalars; ++scalar, values += bytes) {
      double& number = array.values[array.place_of({i, j, k}, scalar)];
      if (!is_single) {
        ToArray ? std::memcpy(&number, values, bytes) : std::memcpy(values, &number, bytes);
      } else if (ToArray) {
        number = *reinterpret_cast<const float*>(values);
      } else {
        *reinterpret_cast<float*>(values) = static_cast<float>(number);
      }
    }
  });
}

/// For an array that gets another number of values along an axis. It keeps the other cuts, which
/// spares messages, unless some ranks would then hold much more than their share.
Split split_after(const Split& split, int axis, Index values) {
  std::array cuts{split.cuts(0), split.cuts(1), split.cuts(2)};
  for (int p = 0; p <= split.parts(axis); ++p) cuts[axis][p] = values * p / split.parts(axis);
  const Index3 all{cuts[0].back(), cuts[1].back(), cuts[2].back()};
  const int ranks = split.parts(0) * split.parts(1) * split.parts(2);
  double shares = ranks;  // that the largest block has
  for (const std::vector<Index>& along : cuts) {
    Index widest = 0;
    for (std::size_t p = 1; p < along.size(); ++p)
      widest = std::max(widest, along[p] - along[p - 1]);
    shares *= static_cast<double>(widest) / static_cast<double>(along.back());
  }
  const std::optional<Parts> parts = shares > 1.25 ? best_parts(all, ranks) : std::nullopt;
  return parts ? Split::even(all, *parts) : Split(cuts);
}

class Resampling {
 public:
  Resampling(FieldState& field, const OldValues& old)
      : field_(field),
        old_(old),
        scalars_(info(field.type).scalars),
        piece_(std::max<Index>(field.grid.thresholds.piece_bytes / 8 / scalars_, 1)),
        blocks_(size_of(old.comm)) {
    MPI_Allgather(&field.layout.block, sizeof(Box), MPI_BYTE, blocks_.data(), sizeof(Box), MPI_BYTE,
                  old.comm);
  }

  void run(int component) const {
    SpreadArray array = loaded(component);
    // With the axes that shrink first, no array in between is larger than both fields.
    std::array axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) {
      return std::pair{static_cast<double>(new_axis(axis).cells()) /
                           static_cast<double>(old_.axes[axis].cells()),
                       axis};
    });
    for (const int axis : axes) {
      if (!have_same_cells(old_.axes[axis], new_axis(axis))) array = remapped(array, axis);
    }
    store(array, component);
  }

 private:
  [[nodiscard]] const GridAxis& new_axis(int axis) const { return field_.grid.geometry.axes[axis]; }

  [[nodiscard]] Index most_on_any_rank(Index count) const {
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_MAX, old_.comm);
    return count;
  }

  [[nodiscard]] SpreadArray loaded(int component) const {
    SpreadArray array(old_.comm, old_.split, scalars_);
    agree(old_.comm, [&] {
      const Pieces pieces = Pieces::of_at_most(array.own.box, piece_);
      std::vector<std::byte> values(pieces[0].count() * field_.value_bytes);
      for (Index n = 0; n < pieces.count(); ++n) {
        old_.load(component, pieces[n], values.data());
        convert_values<true>(field_.type, values.data(), array.own, pieces[n]);
      }
    });
    return array;
  }

  void store(const SpreadArray& array, int component) const {
    const Box& block = field_.layout.block;
    const Index rounds = most_on_any_rank(Pieces::of_at_most(block, piece_).count());
    std::vector<std::byte> values;
    for (Index n = 0; n < rounds; ++n) {
      DenseArray piece =
          array.fetch([&](int rank) { return Pieces::of_at_most(blocks_[rank], piece_)[n]; });
      if (piece.box.empty()) continue;
      values.resize(piece.box.count() * field_.value_bytes);
      convert_values<false>(field_.type, values.data(), piece, piece.box);
      upload(field_, relative_to(piece.box, block.lower), values.data(), piece.strides, component);
    }
  }

  /// Of each scalar's numbers, leaving out NaN.
  [[nodiscard]] std::array<Bounds, 2> bounds_of(const DenseArray& own) const {
    std::array<Bounds, 2> bounds{};
    for (int scalar = 0; scalar < scalars_; ++scalar) {
      std::array highest{-HUGE_VAL, -HUGE_VAL};
      for (const double value :
           std::span(own.values).subspan(scalar * own.strides[3], own.strides[3]))
        highest = {std::max(highest[0], -value), std::max(highest[1], value)};
      MPI_Allreduce(MPI_IN_PLACE, highest.data(), 2, MPI_DOUBLE, MPI_MAX, old_.comm);
      bounds[scalar] = {0.0 - highest[0],
                        highest[1] + 0.0};  // which zero comes first depends on the split
    }
    return bounds;
  }

  [[nodiscard]] SpreadArray remapped(const SpreadArray& array, int axis) const {
    const bool staggered = on_faces(field_.options.location, axis);
    const Split split = split_after(array.split(), axis, new_axis(axis).values(staggered));
    const auto& cuts = split.cuts(axis);
    std::vector<Stretch> sources;
    Index longest = 1;
    for (int p = 0; p < split.parts(axis); ++p) {
      const auto [first, last] = sources.emplace_back(AxisRemap::sources_of(
          old_.axes[axis], new_axis(axis), staggered, {cuts[p], cuts[p + 1]}));
      longest = std::max(longest, last - first);
    }
    SpreadArray result(old_.comm, split, scalars_);
    const Box own = result.own.box;
    AxisRemap remap(old_.axes[axis], new_axis(axis), staggered, {own.lower[axis], own.upper[axis]});
    const std::array bounds = bounds_of(array.own);

    const auto lines_of = [&](int rank) {
      return Pieces::of_at_most(with_range(result.block_of(rank), axis, 0, 1),
                                std::max<Index>(piece_ / longest, 1));
    };
    const Index rounds = most_on_any_rank(lines_of(rank_in(old_.comm)).count());
    for (Index n = 0; n < rounds; ++n) {
      const auto wanted = [&](int rank) {
        const auto [first, last] = sources[split.part_of_rank(rank)[axis]];
        const Box lines = lines_of(rank)[n];
        return lines.empty() ? lines : with_range(lines, axis, first, last);
      };
      remap_lines(array.fetch(wanted, axis), result.own, axis, remap, bounds);
    }
    return result;
  }

  void remap_lines(const DenseArray& from, DenseArray& to, int axis, AxisRemap& remap,
                   const std::array<Bounds, 2>& bounds) const {
    if (from.box.empty()) return;
    std::vector<double> line(from.box.extent(axis));
    std::vector<double> result(to.box.extent(axis));
    const Index first = from.box.lower[axis];
    for (int scalar = 0; scalar < scalars_; ++scalar) {
      loop_over(with_range(from.box, axis, first, first + 1), [&](Index i, Index j, Index k) {
        Index3 start{i, j, k};
        const double* source = &from.values[from.place_of(start, scalar)];
        for (Index n = 0; n < std::ssize(line); ++n) line[n] = source[n * from.strides[axis]];
        field_.type < ValueType::float32 ? remap.pick(line, result)
                                         : remap.average(line, bounds[scalar], result);
        start[axis] = to.box.lower[axis];
        double* target = &to.values[to.place_of(start, scalar)];
        for (Index n = 0; n < std::ssize(result); ++n) target[n * to.strides[axis]] = result[n];
      });
    }
  }

  FieldState& field_;
  const OldValues& old_;
  int scalars_;
  Index piece_;              ///< the points that are moved at once
  std::vector<Box> blocks_;  ///< of the field, by the ranks of the old values
};

void require_resampleable(const FieldState& from, const FieldState& to) {
  const auto kind = [](const FieldState& field) {
    return text(field.options.components, " x ", info(field.type).name, " at location ",
                name_of(field.options.location));
  };
  const std::string what = text("resample from '", from.name, "' to '", to.name, "': ");
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(from.grid.graph, to.grid.graph, &likeness);
  if (likeness == MPI_UNEQUAL) fail(what, "their grids must be made of the same ranks");
  require_same_call(from.grid.graph, "resample",
                    checksum_of(from.name, from.serial, to.name, to.serial));
  if (kind(from) != kind(to)) fail(what, "one is ", kind(from), ", and the other ", kind(to));
  if (const auto difference = other_domain(from.grid.geometry.axes, to.grid.geometry.axes))
    fail(what, *difference);
  require_readable("resample", from);
  require_writable("resample", to);
}

}  // namespace

void resample_into(FieldState& field, int component, const OldValues& old) {
  const Resampling resampling(field, old);
  const auto [first, count] = field.components(component);
  for (int c = first; c < first + count; ++c) resampling.run(c);
}

}  // namespace halocart::detail

void halocart::resample(const AnyField& from, const AnyField& to) {
  const detail::FieldState& old = detail::state_of(from);
  detail::FieldState& field = detail::state_of(to);
  detail::require_resampleable(old, field);
  const detail::Geometry& geometry = old.grid.geometry;
  std::array cuts{geometry.split.cuts(0), geometry.split.cuts(1), geometry.split.cuts(2)};
  for (int axis = 0; axis < 3; ++axis) cuts[axis].back() = from.domain().upper[axis];
  const auto load = [&](int component, const Box& box, std::byte* values) {
    detail::download(old, detail::relative_to(box, old.layout.block.lower), values,
                     detail::dense_strides(box.extents()), component);
  };
  detail::outdate_ghosts(field);  // also where it fails half way
  detail::resample_into(field, all_components,
                        {old.grid.graph, geometry.axes, detail::Split(cuts), load});
  detail::after_overwrite(field);
}
