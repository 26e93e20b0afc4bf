#pragma once

#include <halocart/app/simulation.hpp>

#include "app/library.hpp"
#include "app/settings.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {

/// The step and the time of a run. The time is a product, not a running sum, so it does not depend
/// on how often the run stops or restarts.
class Clock {
 public:
  /// `table` is [time], for messages. Throws Error where the step is unstable. Steps end
  /// on the times at which any of the `outputs` is due.
  Clock(const Table& table, const TimeSettings& settings, const TimeStep& proposal,
        std::span<const Cadence> outputs);

  [[nodiscard]] std::int64_t step() const { return now_.first; }
  [[nodiscard]] double time() const { return now_.time(0); }
  [[nodiscard]] double dt() const { return now_.dt; }
  /// Nothing where the steps adapt.
  [[nodiscard]] std::optional<double> fixed_dt() const {
    return adaptive_ ? settings_.dt : std::optional(now_.dt);
  }
  /// Where the run ends at a time and its steps vary, an estimate until it is reached.
  [[nodiscard]] std::int64_t last_step() const { return last_step_; }
  /// The intervals for whose sake steps are shortened, sorted.
  [[nodiscard]] std::vector<double> shortening_intervals() const {
    return uniform_ ? std::vector<double>() : intervals_;
  }

  /// Whether the present step is one of the cadence's own.
  [[nodiscard]] bool is_regular(const Cadence& cadence) const {
    return is_regular(cadence, {step(), time()});
  }
  /// Whether it is that, or the last step of a run with that output.
  [[nodiscard]] bool is_due(const Cadence& cadence) const {
    return cadence && (is_regular(cadence) || step() == last_step_);
  }
  /// Whether this run will reach a later moment of an earlier run on the same course, and have the
  /// output there. `at_last` says whether the last step has it too.
  [[nodiscard]] bool comes_again(const Cadence& cadence, const Moment& moment, bool at_last) const;
  /// For output by time it is the way to the end, since `take` stops there by itself.
  [[nodiscard]] std::int64_t steps_until_due(const Cadence& cadence) const {
    const std::int64_t every = cadence.every;
    return every > 0 ? std::min(every - step() % every, last_step_ - step()) : last_step_ - step();
  }

  /// Moves on by 1 to `most` steps, no further than the last or an output by time, and returns
  /// them.
  Steps take(std::int64_t most);

  /// Makes the present step the last, because the simulation has finished.
  void finish();
  [[nodiscard]] bool has_finished() const { return finished_; }

  /// For a simulation whose limit depends on its state: call it when that is set, and after each
  /// `take`. Throws Error where there is no stable step to take. Collective.
  void adapt(const Simulation& simulation);

  /// Whether both give every step the same time.
  static bool keep_same_time(const Steps& a, const Steps& b) {
    return a.dt == b.dt && a.origin_ == b.origin_ && a.origin_time_ == b.origin_time_ &&
           a.landing_ == b.landing_;
  }

  void save(Metadata& metadata) const;
  /// Unless the config gives a step, the saved one stays, if the scheme needs that or the physics
  /// is the same. With the same physics, a run that had finished stays so.
  void restore(const Metadata& metadata, bool same_physics);

 private:
  /// Steps of `dt` from this step and time on.
  static Steps starting_at(std::int64_t step, double time, double dt);
  void require_a_step() const;
  void require_stable(const TimeStep& proposal) const;
  [[nodiscard]] bool is_regular(const Cadence& cadence, const Moment& moment) const;
  void find_last_step();
  /// Finds the last step and the next stop.
  void plan();

  Table table_;
  TimeSettings settings_;
  bool uniform_;
  bool adaptive_;
  double limit_;
  Steps now_;
  std::int64_t last_step_ = 0;
  std::vector<double> intervals_;
  /// The step that reaches the next output by time, or else the end.
  std::int64_t stop_ = 0;
  /// Where that step is shortened, the time that it ends at.
  std::optional<double> shortened_to_;
  bool finished_ = false;
};

/// Asks a simulation whether it has finished.
class EndOfRun {
 public:
  EndOfRun(const Simulation& simulation, std::int64_t every)
      : simulation_(simulation), every_(every) {}

  [[nodiscard]] Cadence cadence() const { return {simulation_.may_finish_ ? every_ : 0}; }
  /// Follows each `take`. Throws Error where the ranks answer differently. Collective.
  void ask(Clock& clock) const;

 private:
  const Simulation& simulation_;
  std::int64_t every_;
};

/// What the simulation proposes. Throws Error unless that is the same on all ranks. Collective.
TimeStep time_step_of(const Simulation& simulation);

}  // namespace halocart::app::detail
