#include "stencil/plans.hpp"

#include "base/boxes.hpp"
#include "base/text.hpp"

namespace halocart::detail {

Candidates<SweepPlan> plans_near(const SweepPlan& plan, Index rows, bool can_stream) {
  Candidates<SweepPlan> near(plan);
  for (const Index other : {plan.rows / 2, 2 * plan.rows, 6 * plan.rows}) {
    if (other >= 2 && ceil_div(rows, other) != ceil_div(rows, plan.rows))
      near.add({std::min(other, rows), plan.streams, plan.fetching});
  }
  for (const Fetching other : {Fetching::nothing, Fetching::own_row, Fetching::next_row})
    near.add({plan.rows, plan.streams, other});
  if (can_stream) near.add({plan.rows, !plan.streams, plan.fetching});
  // Chunks have a cost of their own, which only both together may repay or avoid.
  near.add(plan.is_chunked() ? SweepPlan{plan.rows}
                             : SweepPlan{plan.rows, can_stream, Fetching::next_row});
  return near;
}

Candidates<PassPlan> plans_near(const PassPlan& plan, Index rows, Index shallowest, Index deepest,
                                FunctionRef<Index(Index)> rows_for) {
  // Where fewer rows are expected to fit the cache, they would load most of their values twice.
  constexpr Index fewest_rows = 16;
  Candidates<PassPlan> near(plan);
  near.add({});
  const Index depth = std::min(plan.depth, deepest);
  const std::array others =
      depth == 0 ? std::array{shallowest, 2 * shallowest} : std::array{depth / 2, 2 * depth};
  for (const Index other : others) {
    const Index possible = std::min(std::max(other, shallowest), deepest);
    if (possible != depth) near.add({possible, std::max(rows_for(possible), fewest_rows)});
  }
  if (depth == 0) return near;
  if (plan.rows >= 4) near.add({plan.depth, plan.rows / 2});
  if (plan.rows < rows) near.add({plan.depth, 2 * plan.rows});
  return near;
}

Candidates<BrickShape> plans_near(const BrickShape& shape) {
  Candidates<BrickShape> near(shape);
  // A row shorter than 32 threads would not read whole cache lines.
  for (const Index row : {shape.row / 2, 2 * shape.row})
    near.add({std::clamp<Index>(row, 32, block_threads), shape.walk});
  for (const Index walk : {Index{1}, shape.walk / 2, 2 * shape.walk, 4 * shape.walk})
    near.add({shape.row, std::clamp<Index>(walk, 1, 256)});
  return near;
}

std::string words_for(const BrickShape& shape) {
  return text("blocks of ", shape.row, " threads along x, each with ", shape.walk, " along z");
}

std::string words_for(const SweepPlan& plan) {
  constexpr std::array fetching{"", ", prefetching in the row", ", prefetching the next row"};
  return text("tiles of ", plan.rows, " rows", plan.streams ? ", streaming stores" : "",
              fetching.at(static_cast<std::size_t>(plan.fetching)));
}

std::string words_for(const PassPlan& plan) {
  return text("time tiles of ", plan.depth, plan.depth == 1 ? " round and " : " rounds and ",
              plan.rows, " rows");
}

}  // namespace halocart::detail
