#include <algorithm>
#include <numeric>

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "base/strided.hpp"
#include "particles/particle_state.hpp"

namespace halocart::detail {
namespace {

/// Copies words between some places of some columns, and rows without gaps.
struct RowWords {
  std::int64_t* columns;
  Index step;
  const Index* places;
  std::int64_t* rows;
  Index width;
  bool to_rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index column, Index /*k*/) const {
    std::int64_t& stored = columns[column * step + places[n]];
    std::int64_t& staged = rows[n * width + column];
    to_rows ? staged = stored : stored = staged;
  }
};

/// In pieces. `on_host(first, count)` fills the staged rows before each, or reads them after it.
void move_rows(ParticleState& set, std::span<const Index> places, int first_column, int width,
               bool to_rows, FunctionRef<void(Index, Index)> on_host) {
  const Index most =
      std::min(ceil_div(set.grid.thresholds.piece_bytes, Index{8} * width), std::ssize(places));
  or_abort([&] {
    set.staged_places.reserve("halocart particle places", 8 * most);
    set.staged_rows.reserve("halocart particle rows", 8 * most * width);
  });
  for (Index first = 0; first < std::ssize(places); first += most) {
    const Index count = std::min(most, std::ssize(places) - first);
    std::copy_n(&places[first], count, set.staged_places.host<Index>());
    set.staged_places.to_device(8 * count);
    if (!to_rows) {
      on_host(first, count);
      set.staged_rows.to_device(8 * count * width);
    }
    for_each_point("halocart particle rows", {{}, {count, width, 1}},
                   RowWords{set.columns().ids() + first_column * set.capacity, set.capacity,
                            set.staged_places.device<Index>(),
                            set.staged_rows.device<std::int64_t>(), width, to_rows});
    if (to_rows) {
      set.staged_rows.to_host(8 * count * width);
      on_host(first, count);
    }
  }
}

/// Tells roughly which row of the block's cells a particle is in.
struct RowFinder {
  double y_lower, z_lower, y_scale, z_scale;
  Index ny, nz;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index row_of(double y, double z) const {
    const auto j = static_cast<Index>((y - y_lower) * y_scale);
    const auto k = static_cast<Index>((z - z_lower) * z_scale);
    return (j < ny ? j : ny - 1) + ny * (k < nz ? k : nz - 1);
  }
};

/// Takes the next number of the particle's row, as its new place.
struct TakeTurn {
  RowFinder finder;
  Columns columns;
  unsigned long long* next;
  Index* places;
  bool is_parallel;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    unsigned long long* own = next + finder.row_of(columns.position(1)[n], columns.position(2)[n]);
    places[n] = static_cast<Index>(is_parallel ? Kokkos::atomic_fetch_add(own, 1ULL) : (*own)++);
  }
};

RowFinder finder_of(const GridState& grid) {
  const Box block = grid.geometry.split.block(grid.part);
  const auto lower = [&](int axis) { return grid.geometry.axes[axis].face(block.lower[axis]); };
  const auto scale = [&](int axis) {
    return static_cast<double>(block.extent(axis)) /
           (grid.geometry.axes[axis].face(block.upper[axis]) - lower(axis));
  };
  return {lower(1), lower(2), scale(1), scale(2), block.extent(1), block.extent(2)};
}

/// Whether most particles, in a sample, are some cells away from the next in memory.
bool is_scattered(ParticleState& set, const RowFinder& finder) {
  constexpr Index pairs = 64;
  std::vector<Index> places;
  for (Index n = 0; n < pairs; ++n)
    places.insert(places.end(), {(set.own - 1) * n / pairs, (set.own - 1) * n / pairs + 1});
  const Rows rows = read_rows(set, places, first_property);
  Index apart = 0;
  for (Index n = 0; n < rows.count(); n += 2) {
    const Index a = finder.row_of(rows[n][2], rows[n][3]);
    const Index b = finder.row_of(rows[n + 1][2], rows[n + 1][3]);
    apart += std::abs(a / finder.ny - b / finder.ny) + std::abs(a % finder.ny - b % finder.ny) > 5
                 ? 1
                 : 0;
  }
  return 2 * apart > pairs;
}

}  // namespace

void reserve_particles(ParticleState& set, Index count) {
  if (count <= set.capacity) return;
  // Columns that start at the same place in a page would compete for the same cache sets.
  const Index capacity = round_up(count + count / 8, 512) + 72;
  Buffer memory;
  Buffer marked;
  memory.reserve(set.name.c_str(), 8 * capacity * set.width());
  marked.reserve(set.name.c_str(), 8 * capacity);
  if (set.own > 0) {
    copy_on_device({memory.data(),
                    {1, 0, 0, capacity},
                    set.memory.data(),
                    {1, 0, 0, set.capacity},
                    {set.own, 1, 1},
                    set.width(),
                    8});
  }
  set.memory = std::move(memory);
  set.marked = std::move(marked);
  set.capacity = capacity;
}

void take_particles(ParticleState& set, ParticleState& from) {
  set.memory = std::move(from.memory);
  set.marked = std::move(from.marked);
  set.capacity = from.capacity;
  set.own = from.own;
  set.strays.clear();
  set.count = from.count;
  set.next_id = from.next_id;
  set.lost = from.lost;
  set.is_settled = true;
}

Rows read_rows(ParticleState& set, std::span<const Index> places, int width) {
  Rows rows(width, std::ssize(places));
  move_rows(set, places, 0, width, true, [&](Index first, Index count) {
    std::copy_n(set.staged_rows.host<double>(), count * width, rows[first]);
  });
  return rows;
}

std::vector<Index> all_places(const ParticleState& set) {
  std::vector<Index> places(set.own);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

void write_rows(ParticleState& set, std::span<const Index> places, const double* numbers,
                Index step, int first_column, int width) {
  move_rows(set, places, first_column, width, false, [&](Index first, Index count) {
    for (Index n = 0; n < count; ++n)
      std::copy_n(numbers + (first + n) * step, width, set.staged_rows.host<double>() + n * width);
  });
}

MarkList begin_marks(ParticleState& set) {
  or_abort([&] { set.counters.reserve("halocart particle counters", 8); });
  clear_on_device(set.counters.device(), 8);
  return {reinterpret_cast<Index*>(set.marked.data()), set.counters.device<unsigned long long>()};
}

std::vector<Index> end_marks(ParticleState& set) {
  set.counters.to_host(8);
  std::vector<Index> places(*set.counters.host<unsigned long long>());
  if (fields_on_device()) {
    copy_to_host(places.data(), set.marked.data(), 8 * std::ssize(places));
  } else {
    std::copy_n(reinterpret_cast<const Index*>(set.marked.data()), places.size(), places.begin());
  }
  if (!std::ranges::is_sorted(places)) std::ranges::sort(places);
  return places;
}

void keep_in_order(ParticleState& set) {
  if (--set.kernels_until_look > 0) return;
  set.kernels_until_look = 4;
  const RowFinder finder = finder_of(set.grid);
  const Index rows = finder.ny * finder.nz;
  if (set.own < std::max(4 * rows, set.grid.thresholds.piece_bytes / 512) ||
      !is_scattered(set, finder))
    return;
  Buffer spare;
  try {
    spare.reserve("halocart particle column", 8 * set.own);
  } catch (const Error&) {
    return;  // the order is only a matter of speed
  }
  or_abort([&] { set.counters.reserve("halocart particle counters", 8 * rows); });
  clear_on_device(set.counters.device(), 8 * rows);
  const Box all{{}, {set.own, 1, 1}};
  auto* places = reinterpret_cast<Index*>(set.marked.data());
  const TakeTurn take{finder, set.columns(), set.counters.device<unsigned long long>(), places,
                      kernels_are_parallel()};
  for_each_point("halocart count particles", all, take);
  set.counters.to_host(8 * rows);
  auto* starts = set.counters.host<unsigned long long>();
  std::exclusive_scan(starts, starts + rows, starts, 0ULL);
  set.counters.to_device(8 * rows);
  for_each_point("halocart order particles", all, take);
  for (int column = 0; column < set.width(); ++column) {
    std::int64_t* words = set.columns().ids() + column * set.capacity;
    copy_on_device({spare.data(), {1}, words, {1}, all.upper, 1, 8});
    for_each_point(
        "halocart order particles", all,
        RowWords{words, 0, places, reinterpret_cast<std::int64_t*>(spare.data()), 1, false});
  }
}

}  // namespace halocart::detail
