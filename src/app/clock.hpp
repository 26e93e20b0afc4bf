#pragma once

#include <halocart/app/simulation.hpp>

#include "app/settings.hpp"

namespace halocart::app::detail {

/// The step and the time of a run. The time is a product, not a running sum, so it does not depend
/// on how often the run stops or restarts.
class Clock {
 public:
  /// `table` is [time], for messages. Throws Error where the step is unstable.
  Clock(const Table& table, const TimeSettings& settings, const TimeStep& proposal);

  [[nodiscard]] std::int64_t step() const { return now_.first; }
  [[nodiscard]] double time() const { return now_.time(0); }
  [[nodiscard]] double dt() const { return now_.dt; }
  /// Nothing where the steps adapt.
  [[nodiscard]] std::optional<double> fixed_dt() const {
    return adaptive_ ? settings_.dt : std::optional(now_.dt);
  }
  /// Where the steps adapt and the run ends at a time, an estimate until it is reached.
  [[nodiscard]] std::int64_t last_step() const { return last_step_; }

  /// While `last_step` is only an estimate, the time at which the run ends.
  [[nodiscard]] std::optional<double> open_end() const {
    return adaptive_ && !settings_.dt && step() < last_step_ ? settings_.end : std::nullopt;
  }

  /// Whether what is due `every` so many steps and at the last one, or never for 0, is so at
  /// `step`.
  [[nodiscard]] bool is_due(std::int64_t step, std::int64_t every) const {
    return every > 0 && step <= last_step_ && (step % every == 0 || step == last_step_);
  }
  [[nodiscard]] bool is_due(std::int64_t every) const { return is_due(step(), every); }
  [[nodiscard]] std::int64_t steps_until_due(std::int64_t every) const {
    return every > 0 ? std::min(every - step() % every, last_step_ - step()) : last_step_ - step();
  }

  /// Moves on by 1 to `most` steps, no further than the last, and returns them.
  Steps take(std::int64_t most);

  /// For a simulation whose limit depends on its state: call it when that is set, and after each
  /// `take`. Throws Error where there is no stable step to take. Collective.
  void adapt(const Simulation& simulation);

  /// Whether both give every step the same time.
  static bool keep_same_time(const Steps& a, const Steps& b) {
    return a.dt == b.dt && a.origin_ == b.origin_ && a.origin_time_ == b.origin_time_;
  }

  void save(Metadata& metadata) const;
  /// Unless the config gives a step, the saved one stays, if the scheme needs that or the physics
  /// is the same.
  void restore(const Metadata& metadata, bool same_physics);

 private:
  /// Steps of `dt` from this step and time on.
  static Steps starting_at(std::int64_t step, double time, double dt);
  void require_a_step() const;
  void require_stable(const TimeStep& proposal) const;
  void find_last_step();

  Table table_;
  TimeSettings settings_;
  bool uniform_;
  bool adaptive_;
  double limit_;
  Steps now_;
  std::int64_t last_step_ = 0;
  /// Where the last step is shortened, the time that it ends at.
  std::optional<double> shortened_to_;
};

/// What the simulation proposes. Throws Error unless that is the same on all ranks. Collective.
TimeStep time_step_of(const Simulation& simulation);

}  // namespace halocart::app::detail
