#include "probe/owner_reduction.hpp"

#include <algorithm>
#include <numeric>

namespace halocart::detail {

double mean(double a, double b) { return std::midpoint(a, b); }

double combine_pairwise(std::array<double, 8> numbers, int count, OwnerReduction::Combine combine) {
  for (Index left = count / 2; left > 0; left /= 2) {
    for (Index n = 0; n < left; ++n) numbers[n] = combine(numbers[2 * n], numbers[2 * n + 1]);
  }
  return numbers[0];
}

void OwnerReduction::clear() {
  shared_.clear();
  for (std::vector<Index>& slots : sends_) slots.clear();
}

void OwnerReduction::add(Index slot, const Owners& owners) {
  if (owners.count == 1) return;
  SharedPoint point{slot, 0, {}};
  for (const int owner : owners) {
    Source& source = point.sources[point.count++];
    source.neighbour = -1;
    if (owner == grid_.rank) continue;
    source.neighbour = static_cast<int>(std::ranges::lower_bound(grid_.neighbours, owner) -
                                        grid_.neighbours.begin());
    source.place = static_cast<int>(sends_[source.neighbour].size());
    sends_[source.neighbour].push_back(slot);
  }
  shared_.push_back(point);
}

void OwnerReduction::run(std::span<double> numbers, int width, Combine combine) {
  if (sends_.empty()) return;  // the grid has one rank
  // Two ranks share the same points both ways, so one set of counts serves both buffers.
  std::array<int, 26> counts{};
  std::array<int, 26> starts{};
  outgoing_.clear();
  for (std::size_t n = 0; n < sends_.size(); ++n) {
    starts[n] = static_cast<int>(outgoing_.size());
    counts[n] = static_cast<int>(sends_[n].size()) * width;
    for (const Index slot : sends_[n]) {
      for (int w = 0; w < width; ++w) outgoing_.push_back(numbers[slot * width + w]);
    }
  }
  outgoing_.push_back(0);  // MPICH takes two null buffers for one and the same
  incoming_.resize(outgoing_.size());
  MPI_Neighbor_alltoallv(outgoing_.data(), counts.data(), starts.data(), MPI_DOUBLE,
                         incoming_.data(), counts.data(), starts.data(), MPI_DOUBLE, grid_.graph);

  for (const SharedPoint& point : shared_) {
    for (int w = 0; w < width; ++w) {
      double& mine = numbers[point.slot * width + w];
      std::array<double, 8> all{};
      for (int n = 0; n < point.count; ++n) {
        const auto [neighbour, place] = point.sources[n];
        all[n] = neighbour < 0 ? mine : incoming_[starts[neighbour] + place * width + w];
      }
      mine = combine_pairwise(all, point.count, combine);
    }
  }
}

}  // namespace halocart::detail
