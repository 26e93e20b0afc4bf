#include "stencil/rounds.hpp"

#include <algorithm>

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
  Callback(GridState& grid, const Stage& stage)
      : flag_(grid.in_callback), before_(std::exchange(flag_, flag_ || !stage.ends_window())) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

}  // namespace

void Footprints::clear() {
  owners_.clear();
  skew_.clear();
}

const FieldState*& Footprints::first_owner(const FieldState& field) {
  const auto found =
      std::ranges::find(owners_, &field, [](const auto& pair) { return pair.first; });
  return found != owners_.end() ? found->second : owners_.emplace_back(&field, &field).second;
}

void Footprints::add(const FieldState& field, Role role, const Index3& radius, bool everywhere) {
  accesses_.push_back({first_owner(field), radius, role != Role::write, role != Role::read,
                       everywhere ? field.point_bytes() : 0});
}

void Footprints::end_task() {
  skew_.add_task(accesses_);
  accesses_.clear();
}

void Footprints::swap(const FieldState& a, const FieldState& b) {
  const FieldState* of_a = first_owner(a);
  const FieldState* of_b = std::exchange(first_owner(b), of_a);
  first_owner(a) = of_b;
}

bool Rounds::may_pay(const GridState& grid, std::span<Stage* const> stages) {
  const Index forced = grid.thresholds.time_tile[0];
  if (fields_on_device() || grid.checking == Checking::everything || forced == 1) return false;
  footprints_.clear();
  for (const Stage* stage : stages) stage->describe(footprints_);
  const Index cells = Box{{}, grid.geometry.split.largest()}.count();
  return forced > 1 || cells * footprints_.skew().point_bytes() > grid.thresholds.cache_bytes;
}

TilePlan Rounds::plan(const GridState& grid) const {
  const Geometry& geometry = grid.geometry;
  const Thresholds& thresholds = grid.thresholds;
  TilePlan plan =
      plan_tiles(footprints_.skew(), geometry.split.largest(),
                 {has_wedges(geometry, 0), has_wedges(geometry, 1), has_wedges(geometry, 2)},
                 thresholds.most_threads, thresholds.tile_bytes);
  const auto [depth, rows, planes] = thresholds.time_tile;
  if (rows > 0) plan.rows = rows;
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

void Rounds::run_stretch(GridState& grid, Items items) {
  while (!items.empty()) {
    const std::int64_t deepest = choose_depth(grid, items);
    if (deepest == 0) break;
    // Passes of even depth, so that the last is not too shallow to pay.
    const std::int64_t rounds = items.back().round - items[0].round + 1;
    const std::int64_t end = items[0].round + ceil_div(rounds, ceil_div(rounds, deepest));
    const Items together(items.begin(), std::ranges::lower_bound(items, end, {}, &Item::round));
    footprints_.clear();
    for (const Item& item : together) item.stage->describe(footprints_);
    Pass& pass = grid.workspace<Pass>();
    pass.run(grid, footprints_.skew(), plan(grid), [&] {
      for (const Item& item : together) item.stage->enlist(item.turn, pass);
    });
    items = items.subspan(together.size());
  }
  for (const Item& item : items) item.stage->run(item.turn);
}

void Rounds::run_window(GridState& grid, bool may_tile) {
  for (const auto& [stage, round, turn] : window_) {
    const Callback callback(grid, *stage);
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
    const Callback callback(grid, *stage);
    stage->deliver(round, turn);
  }
  window_.clear();
}

void Rounds::run(GridState& grid, std::span<Stage* const> stages, std::int64_t first,
                 std::int64_t count) {
  const bool may_tile = may_pay(grid, stages);
  // An Error may have ended the last run in the middle of a window.
  window_.clear();
  for (Stage* stage : stages) stage->turns = 0;
  for (std::int64_t n = 0; n < count; ++n) {
    for (Stage* stage : stages) {
      if (!is_due(*stage, first + n)) continue;
      window_.push_back({stage, first + n, stage->turns++});
      if (stage->ends_window()) run_window(grid, may_tile);
    }
    if ((n + 1) % rounds_in_window == 0 || n + 1 == count) run_window(grid, may_tile);
  }
}

}  // namespace halocart::detail
