#pragma once

// Brings the probes' values to every rank.

#include <span>
#include <vector>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// Gives every rank the values at all points, each from one of its owners.
class AllGather {
 public:
  explicit AllGather(const GridState& grid) : grid_(grid) {}

  void clear();
  /// Adds the next point. A sender of -1 makes it read as NaN.
  void add(int sender) { senders_.push_back(sender); }

  /// `numbers` has `width` for each of the `owned` points. Collective.
  void run(std::span<const double> numbers, std::span<const Index> owned, int width,
           std::vector<double>& all);

 private:
  /// It takes memory for every rank, so it waits until someone wants all values.
  void plan();

  const GridState& grid_;
  std::vector<int> senders_;
  std::vector<int> places_;  ///< of each point, in the order of the senders
  std::vector<int> points_from_;
  std::vector<int> counts_;
  std::vector<int> starts_;
  std::vector<double> gathered_;
};

}  // namespace halocart::detail
