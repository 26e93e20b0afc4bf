#pragma once

// Adds up a reduction's terms on the host, and merges the ranks' results.

#include <cstdint>
#include <span>
#include <vector>

#include <mpi.h>

#include <halocart/detail/stencil/sweep.hpp>

#include "stencil/exact_sum.hpp"

namespace halocart::detail {

constexpr bool is_reduction(Role role) { return role >= Role::sum; }

/// The running results of a sweep's reductions, on one thread. All are kept as integers, which add
/// and compare alike in any order.
class Totals {
 public:
  /// Starts over. `extents` are those of the whole box that is reduced.
  void reset(std::span<const Argument> arguments, const Index3& extents);

  /// Takes the terms of argument `n` at the points of `box`, counted from the whole box's start.
  /// They are doubles or int64, without gaps.
  void add(std::size_t n, const void* terms, const Box& box);

  /// Takes a result so far for one entry: a key, an integer, or the words of an exact sum.
  void add_partial(std::size_t n, Index entry, const std::int64_t* words);

  void merge(const Totals& other);
  /// Merges the ranks' totals, and writes the results. Collective.
  void deliver(MPI_Comm comm);

 private:
  void add_run(std::size_t n, Index entry, const void* terms, Index first, Index count);
  template <class T>
  void store_results(std::size_t n) const;

  std::span<const Argument> arguments_;
  Index3 extents_{};
  std::vector<Index> starts_;  ///< of each argument, in the list that it uses
  std::vector<ExactSum> real_sums_;
  std::vector<std::uint64_t> integer_sums_;
  std::vector<std::int64_t> maxima_;  ///< a minimum is the maximum of the complements
};

}  // namespace halocart::detail
