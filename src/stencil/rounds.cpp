#include "stencil/rounds.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "stencil/pass.hpp"

namespace halocart::detail {
namespace {

constexpr std::int64_t rounds_in_window = 64;
/// A pass must save a fifth of the traffic to memory, and a deeper one a further thirtieth.
constexpr double highest_cost = 0.8;
constexpr double least_gain = 0.03;

bool is_due(const Stage& stage, std::int64_t round) {
  return stage.period == 1 || round % stage.period == stage.remainder;
}

/// Tells the grid, for its lifetime, that the user's code runs outside its round.
class Callback {
 public:
  Callback(GridState& grid, const Stage& stage, Rounds::Used used) : grid_(grid) {
    grid.out_of_round.push_back(stage.ends_window() ? Rounds::Used{} : used);
  }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { grid_.out_of_round.pop_back(); }

 private:
  GridState& grid_;
};

}  // namespace

bool Rounds::may_pay(const GridState& grid, std::span<Stage* const> stages) {
  const Index forced = grid.thresholds.time_tile[0];
  if (fields_on_device() || grid.checking == Checking::everything || forced == 1) return false;
  footprints_.clear();
  for (const Stage* stage : stages) stage->describe(footprints_);
  const Index cells = Box{{}, grid.geometry.split.largest()}.count();
  return forced > 1 || cells * footprints_.skew().point_bytes() > grid.thresholds.cache_bytes;
}

TilePlan Rounds::plan(const GridState& grid, Index rows) const {
  const Geometry& geometry = grid.geometry;
  const Thresholds& thresholds = grid.thresholds;
  TilePlan plan =
      plan_tiles(footprints_.skew(), geometry.split.largest(),
                 {has_wedges(geometry, 0), has_wedges(geometry, 1), has_wedges(geometry, 2)},
                 thresholds.most_threads, thresholds.tile_bytes, rows);
  const auto [depth, given_rows, planes] = thresholds.time_tile;
  if (given_rows > 0) plan.rows = given_rows;
  if (planes > 0) plan.planes = planes;
  return plan;
}

std::int64_t Rounds::choose_depth(const GridState& grid, Items items) {
  if (grid.thresholds.time_tile[0] > 1) return grid.thresholds.time_tile[0];
  footprints_.clear();
  std::int64_t best = 0;
  double to_beat = highest_cost;
  for (std::size_t n = 0; n < items.size(); ++n) {
    const std::int64_t depth = items[n].round - items[0].round + 1;
    if (depth > deepest_time_tile) break;
    items[n].stage->describe(footprints_);
    if (n + 1 < items.size() && items[n + 1].round == items[n].round) continue;
    const double cost = plan(grid).cost;
    if (cost >= to_beat) continue;
    best = depth;
    to_beat = cost - least_gain;
  }
  return best;
}

std::int64_t Rounds::best_depth(GridState& grid, std::span<Stage* const> stages) {
  if (!may_pay(grid, stages)) return 1;
  std::vector<Item> items;
  for (std::int64_t round = 0; round < deepest_time_tile; ++round) {
    for (Stage* stage : stages) {
      if (stage->ends_window() && stage->period == 1) return 1;
      if (is_due(*stage, round)) items.push_back({stage, round, 0});
    }
  }
  return std::max<std::int64_t>(choose_depth(grid, items), 1);
}

Rounds::Items Rounds::first_rounds(Items items, Index most) {
  const Index rounds = even_part(rounds_in(items), most);
  return {items.begin(),
          std::ranges::lower_bound(items, items[0].round + rounds, {}, &Item::round)};
}

void Rounds::describe(Items items) {
  footprints_.clear();
  for (const Item& item : items) item.stage->describe(footprints_);
}

PassPlan Rounds::expected_plan(const GridState& grid, Items items, Index depth) {
  if (depth == 0) return {};
  describe(first_rounds(items, depth));
  return {depth, plan(grid).rows};
}

Rounds::Items Rounds::run_part(GridState& grid, Items items, const PassPlan& chosen) {
  // Sweeps have no depth, but a tuner needs a sample of about the usual size.
  const Items part = first_rounds(items, chosen.depth > 0 ? chosen.depth : 2);
  describe(part);
  if (chosen.depth == 0) {
    for (const Item& item : part) item.stage->run(item.turn);
    return part;
  }
  Pass& pass = grid.workspace<Pass>();
  pass.run(grid, footprints_.skew(), plan(grid, chosen.rows), rounds_in(part), [&] {
    for (const Item& item : part) item.stage->enlist(item.turn, pass);
  });
  return part;
}

Tuner<PassPlan>* Rounds::tuner_for(GridState& grid, Items items) {
  if (!grid.thresholds.tunes || grid.thresholds.time_tile != std::array<Index, 3>{}) return nullptr;
  // The tuner belongs to the set of kernels, wherever in their order a window begins.
  keys_.clear();
  for (const Item& item : items) {
    if (const std::uint64_t key = item.stage->key(); key != 0) keys_.push_back(key);
  }
  if (keys_.size() < 2) return nullptr;
  std::ranges::sort(keys_);
  keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
  auto& tuners = grid.workspace<std::unordered_map<std::uint64_t, Tuner<PassPlan>>>();
  const std::uint64_t key = checksum_of(
      keys_,
      std::bit_width(static_cast<std::uint64_t>(std::min(rounds_in(items), deepest_time_tile))));
  if (!tuners.contains(key))
    tuners.try_emplace(key, expected_plan(grid, items, choose_depth(grid, items)));
  return &tuners.at(key);
}

void Rounds::run_stretch(GridState& grid, const Items items) {
  if (items.empty()) return;
  Items left = items;
  const auto work = [&](const PassPlan& chosen) {
    left = left.subspan(run_part(grid, left, chosen).size());
    return static_cast<double>(std::max<Index>(footprints_.skew().traffic_in_sweeps(), 1));
  };
  Tuner<PassPlan>* tuner = tuner_for(grid, items);
  if (tuner == nullptr) {
    while (!left.empty()) work(expected_plan(grid, left, choose_depth(grid, left)));
    return;
  }
  const auto near = [&](const PassPlan& holder) {
    // A pass of one round and one kernel would be a sweep.
    return plans_near(holder, grid.geometry.split.largest()[1], keys_.size() > 1 ? 1 : 2,
                      std::min(rounds_in(items), deepest_time_tile),
                      [&](Index depth) { return expected_plan(grid, items, depth).rows; });
  };
  // All ranks read the clock of the first, so their tuners stay alike.
  const auto clock = [&] {
    MPI_Barrier(grid.graph);
    double now = clock_seconds();
    broadcast(grid.graph, now);
    return now;
  };
  tuner->count_rounds(rounds_in(items));
  while (!left.empty()) tuner->run(work, near, clock);
}

void Rounds::run_window(GridState& grid, bool may_tile, Used used) {
  for (const auto& [stage, round, turn] : window_) {
    const Callback callback(grid, *stage, used);
    stage->ask(round, turn);
  }
  for (auto item = window_.cbegin(); item != window_.cend(); ++item) {
    const auto first = item;
    while (may_tile && item != window_.cend() && item->stage->can_tile()) ++item;
    run_stretch(grid, {first, item});
    if (item == window_.cend()) break;
    item->stage->run(item->turn);
  }
  for (const auto& [stage, round, turn] : window_) {
    stage->turns = 0;
    const Callback callback(grid, *stage, used);
    stage->deliver(round, turn);
  }
  window_.clear();
}

void Rounds::run(GridState& grid, std::span<Stage* const> stages, std::int64_t first,
                 std::int64_t count, Used used) {
  const bool may_tile = may_pay(grid, stages);
  // An Error may have ended the last run in the middle of a window.
  window_.clear();
  for (Stage* stage : stages) stage->turns = 0;
  for (std::int64_t n = 0; n < count; ++n) {
    for (Stage* stage : stages) {
      if (!is_due(*stage, first + n)) continue;
      window_.push_back({stage, first + n, stage->turns++});
      if (stage->ends_window()) run_window(grid, may_tile, used);
    }
    if ((n + 1) % rounds_in_window == 0 || n + 1 == count) run_window(grid, may_tile, used);
  }
}

}  // namespace halocart::detail
