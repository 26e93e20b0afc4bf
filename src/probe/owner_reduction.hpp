#pragma once

// Combines the numbers of a point's owners.

#include <array>
#include <span>
#include <vector>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// The all-reduce over each point's owners that MPI lacks. Every owner sends its numbers to all the
/// others in one neighbour collective, then all combine them pairwise in the same order.
class OwnerReduction {
 public:
  using Combine = double (*)(double, double);

  explicit OwnerReduction(const GridState& grid) : grid_(grid), sends_(grid.neighbours.size()) {}

  void clear();
  /// Adds the point that is the `slot`-th of this rank. All ranks add their points in one order.
  void add(Index slot, const Owners& owners);

  /// Combines `width` numbers for each slot, in place. Collective.
  void run(std::span<double> numbers, int width, Combine combine);

 private:
  /// Where an owner's numbers are: which neighbour sent them, or -1 for this rank, and as which of
  /// the points that the two share.
  struct Source {
    int neighbour;
    int place;
  };
  struct SharedPoint {
    Index slot;
    int count;
    std::array<Source, 8> sources;
  };

  const GridState& grid_;
  std::vector<std::vector<Index>> sends_;  ///< for each neighbour, the slots that it owns too
  std::vector<SharedPoint> shared_;
  std::vector<double> outgoing_;
  std::vector<double> incoming_;
};

double mean(double a, double b);

/// Of 1, 2, 4 or 8 numbers. Adding eight equal doubles in sequence and dividing by 8 often changes
/// the value.
double combine_pairwise(std::array<double, 8> numbers, int count, OwnerReduction::Combine combine);

}  // namespace halocart::detail
