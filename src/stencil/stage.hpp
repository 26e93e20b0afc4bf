#pragma once

// What the engine asks of each kind of stage in a Program.

#include <cstdint>
#include <span>

#include <halocart/detail/stencil/sweep.hpp>

#include "field/wall_fills.hpp"
#include "stencil/footprints.hpp"

namespace halocart::detail {

class Pass;

/// A stage in one round, bound to the memory that its fields have then, to be run box by box. All
/// boxes are in local indices, and may reach beyond the block.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  /// Fills the ghosts beyond walls that `run` will read in `box`, as far as they lie in `limit`.
  virtual void fill_ghosts(const Box& /*box*/, const Box& /*limit*/) const {}
  virtual void run(const Box& box, Index thread, std::span<const Prefetch> ahead) const = 0;

  // These two come before and after its wedges. The fields then have the memory of its round.
  // Collective.
  virtual void begin_wedges() {}
  virtual void finish() {}
};

/// A *turn* counts the rounds of a window in which the stage is due, from 0.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  // The user's callbacks, before and after the window.
  virtual void ask(std::int64_t /*round*/, int /*turn*/) {}
  virtual void deliver(std::int64_t /*round*/, int /*turn*/) {}
  /// Whether the user's code gives it values, and whether it gets results.
  [[nodiscard]] virtual bool asks() const { return false; }
  [[nodiscard]] virtual bool delivers() const { return false; }
  /// Whether the window ends with this stage.
  [[nodiscard]] virtual bool ends_window() const { return false; }

  /// Makes the free call.
  virtual void run(int turn) = 0;

  /// Names what each of its tasks reads and writes.
  virtual void describe(Footprints& footprints) const = 0;
  /// Tells its kernel from others on this rank; 0 if it has none.
  [[nodiscard]] virtual std::uint64_t key() const { return 0; }
  /// Whether it can be part of a pass now. Collective; all ranks get the same answer.
  virtual bool can_tile() = 0;
  /// Adds those tasks to the pass. It may throw Error, and changes no value.
  virtual void enlist(int turn, Pass& pass) = 0;

  /// It is due in the rounds that leave `remainder` when they are divided by `period`.
  std::int64_t period = 1;
  std::int64_t remainder = 0;
  int turns = 0;  ///< in the present window
};

}  // namespace halocart::detail
