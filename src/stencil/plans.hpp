#pragma once

// The ways to run a sweep or a pass, and which of them a tuner tries next. All give the same bits.

#include <cstdint>
#include <optional>
#include <string>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/brick_shape.hpp>

#include "stencil/tuner.hpp"

namespace halocart::detail {

/// What a chunk prefetches.
enum class Fetching : std::uint8_t { nothing, own_row, next_row };

/// The default suits fields that fit the cache.
struct SweepPlan {
  Index rows = 64;       ///< in a tile
  bool streams = false;  ///< whether it writes past the cache
  Fetching fetching = Fetching::nothing;

  [[nodiscard]] bool is_chunked() const { return streams || fetching != Fetching::nothing; }
  friend bool operator==(const SweepPlan&, const SweepPlan&) = default;
};

struct PassPlan {
  Index depth = 0;  ///< the rounds in a pass; 0 for sweeps
  Index rows = 0;   ///< in a tile

  friend bool operator==(const PassPlan&, const PassPlan&) = default;
};

/// For a box with so many rows, and a kernel that has a field to stream or not.
Candidates<SweepPlan> plans_near(const SweepPlan& plan, Index rows, bool can_stream);

/// With depths from `shallowest` to `deepest`. `rows_for` gives the rows that are expected to suit
/// one.
Candidates<PassPlan> plans_near(const PassPlan& plan, Index rows, Index shallowest, Index deepest,
                                FunctionRef<Index(Index)> rows_for);

/// On a device.
Candidates<BrickShape> plans_near(const BrickShape& shape);

std::string words_for(const BrickShape& shape);
std::string words_for(const SweepPlan& plan);
std::string words_for(const PassPlan& plan);

/// A grid's workspace, in which a test or a benchmark may name the plan that sweeps start with.
struct FirstPlan {
  std::optional<SweepPlan> of_sweeps;
};

}  // namespace halocart::detail
