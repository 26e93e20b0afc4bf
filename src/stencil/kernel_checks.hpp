#pragma once

// Which points of a call run under guard, and what follows from a slip that is found there.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include <halocart/detail/stencil/sweep.hpp>

#include "stencil/turns.hpp"

namespace halocart::detail {

struct GridState;

/// The kernels that have passed their first call on a grid. Every rank knows the same ones. A
/// kernel counts as another one under a new label, or with other shapes or numbers of components.
class KnownKernels {
 public:
  struct History {
    Index calls = 0;  ///< since the first
    LastCall last{};
    Box guarded;  ///< around the boxes of this rank in which every point has been guarded
  };

  [[nodiscard]] std::uint64_t key_of(const Stencil& stencil) const;
  /// Null for a kernel that is not known.
  [[nodiscard]] History* find(std::uint64_t key);
  void add(std::uint64_t key, const History& history) { histories_.emplace(key, history); }

 private:
  std::unordered_map<std::uint64_t, History> histories_;
};

/// A kernel's first call is guarded at every point, and the ranks agree on the outcome. A later
/// call is guarded in a few rows at most, others each time, and sends no message. Collective.
class KernelChecks {
 public:
  /// `box` has the points of all ranks, and `points` those of this one, in local indices.
  KernelChecks(const Stencil& stencil, GridState& grid, const Box& box, const Box& points);

  [[nodiscard]] std::uint64_t key() const { return key_; }
  [[nodiscard]] const Box& guarded() const { return guarded_; }
  /// `slip` is what GuardedRun found on this rank, if anything. Where the ranks agree on it, all
  /// throw Error. Otherwise it aborts the job.
  void conclude(const std::string& slip) const;

 private:
  std::string_view label_;
  std::span<const Argument> arguments_;
  GridState& grid_;
  KnownKernels& known_;
  std::uint64_t key_;
  bool agreed_ = true;
  Box guarded_;
};

}  // namespace halocart::detail
