#include "app/clock.hpp"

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

Clock::Clock(const Table& table, const TimeSettings& settings, const TimeStep& proposal)
    : table_(table),
      settings_(settings),
      uniform_(proposal.uniform),
      adaptive_(proposal.adaptive),
      limit_(proposal.limit),
      now_(starting_at(0, 0, settings.dt.value_or(adaptive_ ? 0 : proposal.preferred))) {
  if (adaptive_) return;
  require_a_step();
  require_stable(proposal);
  find_last_step();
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
  if (now_.dt > proposal.limit * (1 + 1e-12)) {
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
  find_last_step();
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

Steps Clock::take(std::int64_t most) {
  Steps steps = now_;
  const std::int64_t whole_steps = last_step_ - step() - (shortened_to_ ? 1 : 0);
  if (shortened_to_ && whole_steps == 0) {
    steps = starting_at(step(), time(), *shortened_to_ - time());
    steps.count = 1;
    now_.origin_ = last_step_;
    now_.origin_time_ = *shortened_to_;
  } else {
    steps.count = adaptive_ ? 1 : std::min(most, whole_steps);
  }
  now_.first += steps.count;
  return steps;
}

void Clock::save(Metadata& metadata) const {
  metadata.step = step();
  metadata.time = time();
  metadata.user[dt_key] = now_.dt;
  metadata.user[origin_key] = now_.origin_;
  metadata.user[origin_time_key] = now_.origin_time_;
}

void Clock::restore(const Metadata& metadata, bool same_physics) {
  const std::optional<double> saved_dt = saved<double>(metadata, dt_key);
  // The default step may have been another, in another version, or for another medium.
  if (saved_dt && !settings_.dt && !adaptive_ &&
      (uniform_ || (same_physics && *saved_dt <= limit_))) {
    now_.dt = *saved_dt;
    require_stable({.limit = limit_});
  }
  now_ = starting_at(metadata.step, metadata.time, now_.dt);
  if (saved_dt == now_.dt) {
    now_.origin_ = saved<std::int64_t>(metadata, origin_key).value_or(now_.origin_);
    now_.origin_time_ = saved<double>(metadata, origin_time_key).value_or(now_.origin_time_);
  } else if (saved_dt && uniform_ && std::abs(*saved_dt - now_.dt) > 1e-12 * now_.dt) {
    table_.refuse("dt", text("is ", now_.dt, ", but the checkpoint was made with ", *saved_dt,
                             ", and this scheme cannot change its step; leave time.dt out"));
  }
  if (!adaptive_) find_last_step();
}

}  // namespace halocart::app::detail
