#include "app/clock.hpp"

#include <algorithm>
#include <cmath>

#include "app/library.hpp"
#include "internal/grids.hpp"

namespace halocart::app::detail {
namespace {

/// Beyond this, consecutive steps no longer have distinct times.
constexpr double max_steps = 1e15;

// Keys in a checkpoint.
constexpr const char* dt_key = "halocart.dt";
constexpr const char* origin_key = "halocart.origin_step";
constexpr const char* origin_time_key = "halocart.origin_time";
constexpr const char* finished_key = "halocart.finished";

/// Allows for the rounding of a limit that was printed and typed in again.
bool is_stable(double dt, double limit) { return !(dt > limit * (1 + 1e-12)); }

template <class T>
std::optional<T> saved(const Metadata& metadata, const char* key) {
  const auto entry = metadata.user.find(key);
  if (entry == metadata.user.end() || !std::holds_alternative<T>(entry->second))
    return std::nullopt;
  return std::get<T>(entry->second);
}

}  // namespace

TimeStep time_step_of(const Simulation& simulation) {
  const TimeStep step = simulation.time_step();
  if (!same_on_all_ranks(own_comm(simulation.fields().at(0).grid()),
                         checksum_of(step.preferred, step.limit))) {
    fail(
        "the app's time_step() differs between the ranks; compute it with a reduction, such as "
        "hc::max, and not from one rank's block");
  }
  return step;
}

void EndOfRun::ask(Clock& clock) const {
  if (!clock.is_regular(cadence())) return;
  const bool finished = simulation_.finished();
  if (!cadence()) return;
  if (!same_on_all_ranks(own_comm(simulation_.fields().at(0).grid()), checksum_of(finished))) {
    fail(
        "the app's finished() differs between the ranks; decide it with a reduction, such as "
        "hc::max");
  }
  if (finished) clock.finish();
}

Clock::Clock(const Table& table, const TimeSettings& settings, const TimeStep& proposal,
             std::span<const Cadence> outputs)
    : table_(table),
      settings_(settings),
      uniform_(proposal.uniform),
      adaptive_(proposal.adaptive),
      limit_(proposal.limit),
      now_(starting_at(0, 0, settings.dt.value_or(adaptive_ ? 0 : proposal.preferred))) {
  for (const Cadence& output : outputs) {
    if (output.interval > 0 && std::ranges::count(intervals_, output.interval) == 0)
      intervals_.push_back(output.interval);
  }
  std::ranges::sort(intervals_);
  if (adaptive_) return;
  require_a_step();
  require_stable(proposal);
  plan();
}

Steps Clock::starting_at(std::int64_t step, double time, double dt) {
  Steps steps;
  steps.first = steps.origin_ = step;
  steps.origin_time_ = time;
  steps.dt = dt;
  return steps;
}

void Clock::require_a_step() const {
  if (!(now_.dt > 0) || std::isinf(now_.dt))
    table_.refuse("dt", "is missing, and the app prefers no step of its own");
}

void Clock::require_stable(const TimeStep& proposal) const {
  if (!is_stable(now_.dt, proposal.limit)) {
    table_.refuse("dt", text("is ", now_.dt, ", which is unstable; the limit is ", proposal.limit,
                             ". Use less, or leave it out"));
  }
}

void Clock::adapt(const Simulation& simulation) {
  if (!adaptive_) return;
  const TimeStep proposal = time_step_of(simulation);
  if (!settings_.dt) now_ = starting_at(step(), time(), proposal.preferred);
  if (step() > 0 && (now_.dt <= 0 || !std::isfinite(now_.dt)))
    fail("the app's next step has the length ", now_.dt);
  require_a_step();
  plan();
  if (step() < last_step_) require_stable(proposal);
}

void Clock::find_last_step() {
  shortened_to_.reset();
  if (!settings_.end) {
    last_step_ = settings_.steps.value_or(0);
    return;
  }
  const double steps = (*settings_.end - now_.origin_time_) / now_.dt;
  if (steps > max_steps)
    table_.refuse("end",
                  text("takes ", steps, " steps of ", now_.dt, "; the limit is ", max_steps));
  const double rounding = 1e-9 + 1e-15 * std::abs(steps);
  const double whole = std::ceil(std::max(steps, -1.0) - rounding);
  last_step_ = now_.origin_ + static_cast<std::int64_t>(whole);
  if (!uniform_ && whole - steps > rounding) shortened_to_ = settings_.end;
}

void Clock::plan() {
  find_last_step();
  if (!intervals_.empty() && settings_.end && Landmarks::coincide(time(), *settings_.end))
    last_step_ = step();
  stop_ = last_step_;
  if (intervals_.empty()) return;
  if (!uniform_ && time() / intervals_.front() > most_outputs) {
    fail("an output's interval of ", intervals_.front(), " is too short for t = ", time(),
         "; the limit is ", most_outputs, " intervals from the start");
  }
  double landmark = std::numeric_limits<double>::infinity();
  for (const double interval : intervals_)
    landmark = std::min(landmark, Landmarks(interval).after(time()));
  const bool is_end = settings_.end && Landmarks::coincide(landmark, *settings_.end);
  const bool is_beyond = settings_.end && landmark > *settings_.end && !is_end;
  // The end allows for more rounding than an output does, so one at the end may need another step.
  if (step() >= last_step_ && (uniform_ || !is_end)) return;
  const double steps = (landmark - now_.origin_time_) / now_.dt;
  if ((is_beyond && !uniform_) || steps > max_steps) return;

  // Of the two steps around it, the first that is not before it.
  std::int64_t reaching = std::max(now_.origin_ + static_cast<std::int64_t>(steps), step() + 1);
  const auto lands = [&] { return Landmarks::coincide(now_.time_of(reaching), landmark); };
  if (now_.time_of(reaching) < landmark && !lands()) ++reaching;
  if (settings_.end && !uniform_) last_step_ = std::max(last_step_, reaching);
  if (reaching > last_step_) return;
  stop_ = reaching;
  shortened_to_ = uniform_ || lands() ? std::nullopt : std::optional(landmark);
}

bool Clock::is_regular(const Cadence& cadence, const Moment& moment) const {
  if (cadence.every > 0) return moment.step % cadence.every == 0;
  if (!cadence) return false;
  const Landmarks landmarks(cadence.interval);
  if (!uniform_) return landmarks.include(moment.time);
  if (moment.step == 0 || cadence.interval <= now_.dt) return true;
  const double landmark = landmarks.after(now_.time_of(moment.step - 1));
  const double time = now_.time_of(moment.step);
  return landmark < time || Landmarks::coincide(landmark, time);
}

bool Clock::comes_again(const Cadence& cadence, const Moment& moment, bool at_last) const {
  const bool steps_vary = (adaptive_ && !settings_.dt) || !shortening_intervals().empty();
  bool is_last = moment.step == last_step_;
  bool is_reached = moment.step <= last_step_;
  if (steps_vary && settings_.end && step() < last_step_) {
    is_last = Landmarks::coincide(moment.time, *settings_.end);
    is_reached = is_last || moment.time < *settings_.end;
  }
  // A run with another step may have written it.
  const double time =
      is_last && !uniform_ && settings_.end ? *settings_.end : now_.time_of(moment.step);
  if (!steps_vary && std::abs(moment.time - time) > 1e-6 * now_.dt) return false;
  return cadence && is_reached && ((at_last && is_last) || is_regular(cadence, moment));
}

Steps Clock::take(std::int64_t most) {
  Steps steps = now_;
  const std::int64_t whole_steps = stop_ - step() - (shortened_to_ ? 1 : 0);
  if (shortened_to_ && whole_steps == 0) {
    steps = starting_at(step(), time(), *shortened_to_ - time());
    steps.count = 1;
    steps.landing_ = shortened_to_;
    now_.origin_ = stop_;
    now_.origin_time_ = *shortened_to_;
  } else {
    steps.count = adaptive_ ? 1 : std::min(most, whole_steps);
  }
  now_.first += steps.count;
  if (step() == stop_ && !intervals_.empty()) plan();
  return steps;
}

void Clock::finish() {
  finished_ = true;
  settings_.end.reset();
  settings_.steps = step();
  plan();
}

void Clock::save(Metadata& metadata) const {
  metadata.step = step();
  metadata.time = time();
  metadata.user[dt_key] = now_.dt;
  metadata.user[origin_key] = now_.origin_;
  metadata.user[origin_time_key] = now_.origin_time_;
  if (finished_) metadata.user[finished_key] = 1;
}

void Clock::restore(const Metadata& metadata, bool same_physics) {
  const std::optional<double> saved_dt = saved<double>(metadata, dt_key);
  if (saved_dt && uniform_ && !is_stable(*saved_dt, limit_)) {
    fail("the checkpoint was made with steps of ", *saved_dt,
         ", and this scheme cannot change them, but here that is unstable; give the run that "
         "writes it a time.dt of ",
         limit_, " or less");
  }
  // The default step may have been another, in another version, or for another medium.
  if (saved_dt && !settings_.dt && !adaptive_ &&
      (uniform_ || (same_physics && *saved_dt <= limit_))) {
    now_.dt = *saved_dt;
  }
  now_ = starting_at(metadata.step, metadata.time, now_.dt);
  if (saved_dt == now_.dt) {
    now_.origin_ = saved<std::int64_t>(metadata, origin_key).value_or(now_.origin_);
    now_.origin_time_ = saved<double>(metadata, origin_time_key).value_or(now_.origin_time_);
  } else if (saved_dt && uniform_ && std::abs(*saved_dt - now_.dt) > 1e-12 * now_.dt) {
    table_.refuse("dt", text("is ", now_.dt, ", but the checkpoint was made with ", *saved_dt,
                             ", and this scheme cannot change its step; leave time.dt out"));
  }
  if (!adaptive_) plan();
  if (same_physics && saved<std::int64_t>(metadata, finished_key)) finish();
}

}  // namespace halocart::app::detail
