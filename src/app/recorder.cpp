#include "app/recorder.hpp"

#include <halocart/program/program.hpp>

#include "app/printing.hpp"
#include "internal/basics.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"

namespace halocart::app::detail {
namespace {

constexpr std::size_t most_probes_shown = 8;
/// How soon a run notices that its logs or its directory have been moved.
constexpr double seconds_between_follows = 0.5;
/// What a Program may gather before it delivers.
constexpr Index most_samples_at_once = 64;
constexpr Index most_numbers_at_once = Index{1} << 21U;
constexpr const char* probes_key = "halocart.probes_checksum";

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

Recorder::Recorder(const Grid& grid, const Simulation& simulation, const Clock& clock,
                   ProbeSettings probes, const OutputSettings& output,
                   const OutputDirectory& directory, Derivation& derivation)
    : comm_(own_comm(grid)),
      simulation_(simulation),
      clock_(clock),
      derivation_(derivation),
      probe_settings_(std::move(probes)),
      history_cadence_(output.history_cadence),
      directory_(directory) {
  const auto& [points, names, cadence, fields, interpolation, hdf5] = probe_settings_;
  if (!points.empty() && cadence) {
    probes_.emplace(grid, points, ProbeOptions{.interpolation = interpolation});
    sample_probes();  // shows at once whether the halos suffice
    probe_period_ = cadence;
    probes_checksum_ = static_cast<std::int64_t>(checksum_of(points, interpolation));
    if (grid.rank() == 0)
      probe_log_ = probe_log(directory_.probes(hdf5), {fields.series, names, points});
  }
  if (history_cadence_) {
    std::vector<std::string> columns;
    for (const Quantity& quantity : simulation.report()) {
      if (const auto flaw = flaw_of_name(quantity.name))
        fail("the name of the quantity '", quantity.name, "' ", *flaw);
      columns.push_back(quantity.name);
    }
    if (grid.rank() == 0) history_log_ = csv_log(directory_.history(), columns);
  }
}

Recorder::Survey Recorder::survey(const Metadata& saved) const {
  Survey found;
  const auto look_at = [&](const Log& log, const Path& path, const Cadence& cadence) {
    const std::vector<Moment> rows = log.existing_rows();
    if (rows.empty() && clock_.step() > 0)
      found.gaps.push_back(
          text(path.string(), " is missing or empty, so it starts at step ", clock_.step()));
    if (rows.empty()) return;
    found.comes_again = found.comes_again && std::ranges::all_of(rows, [&](const Moment& row) {
                          return row.step <= clock_.step() ||
                                 clock_.comes_again(cadence, row, &log == history_log_.get());
                        });
    const auto [step, time] = rows.back();
    found.newest = std::max(found.newest, step);
    if (cadence.every > 0 ? clock_.step() - step > cadence.every
                          : clock_.time() - time > cadence.interval + clock_.dt())
      found.gaps.push_back(text(path.string(), " has no rows after step ", step));
  };
  const Path log = directory_.probes(probe_settings_.hdf5);
  if (probe_log_) look_at(*probe_log_, log, probe_settings_.cadence);
  if (history_log_) look_at(*history_log_, directory_.history(), history_cadence_);
  const auto entry = saved.user.find(probes_key);
  if (probe_log_ && entry != saved.user.end() && entry->second != UserValue(probes_checksum_) &&
      std::filesystem::exists(log)) {
    fail(quoted(log),
         " was recorded at other points, or with another interpolation; move it away, or choose "
         "another output directory");
  }
  return found;
}

void Recorder::start() {
  on_root(comm_, [&] {
    if (probe_log_) probe_log_->start_at(clock_.step());
    if (history_log_) history_log_->start_at(clock_.step());
  });
}

void Recorder::sample_in(Program* step, const Steps& steps) {
  if (!probes_) return;
  probe_period_ = probe_settings_.cadence;
  const std::int64_t every = probe_period_.every;
  const ChosenFields& chosen = probe_settings_.fields;
  if (step == nullptr || every == 0 || chosen.any_derived) return;
  if (every < most_samples_at_once) {
    const Index numbers = std::ssize(probe_settings_.points) * chosen.numbers;
    probe_period_.every *=
        std::clamp<Index>(most_numbers_at_once / numbers, 1, ceil_div(most_samples_at_once, every));
  }
  const auto take = [this, steps](std::int64_t round, std::span<const double> values) {
    sampled_step_ = round + 1;
    take_values(values);
    // The clock has moved on to where these rounds end, and that row is for `record`.
    if (sampled_step_ < clock_.step()) log_probes(steps.time_of(sampled_step_));
  };
  step->sample(*probes_, chosen.fields, take, halocart::every(every, every - 1));
}

std::int64_t Recorder::steps_to_next() const {
  return std::min(clock_.steps_until_due(probe_period_), clock_.steps_until_due(history_cadence_));
}

void Recorder::follow_logs() {
  directory_.require_claimed();
  for (Log* log : {probe_log_.get(), history_log_.get()}) {
    if (log == nullptr) continue;
    if (const std::optional<std::string> news = log->follow())
      show_line(text("At step ", clock_.step(), ": ", *news));
  }
  followed_at_ = clock_seconds();
}

void Recorder::log(Log* to, std::int64_t step, double time, std::span<const double> values) {
  if (to == nullptr || failure_) return;
  try {
    if (clock_seconds() > followed_at_ + seconds_between_follows) follow_logs();
    to->append(step, time, values);
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
}

void Recorder::sample_probes() {
  sampled_step_ = clock_.step();
  derivation_.prepare(probe_settings_.fields, sampled_step_);
  probes_.value().sample(probe_settings_.fields.fields, sampled_);
  take_values(sampled_);
}

void Recorder::take_values(std::span<const double> all) {
  const ChosenFields& chosen = probe_settings_.fields;
  values_.clear();
  for (Index first = 0; first < std::ssize(all); first += chosen.numbers) {
    for (const Index place : chosen.places) values_.push_back(all[first + place]);
  }
}

void Recorder::log_probes(double time) {
  const Stopwatch stopwatch(seconds_.probe_log);
  log(probe_log_.get(), sampled_step_, time, values_);
  if (all_finite(values_)) return;
  probes_finite_ = false;
  if (!first_non_finite_) first_non_finite_ = sampled_step_;
}

bool Recorder::record() {
  const std::int64_t step = clock_.step();
  if (probes_ && clock_.is_regular(probe_settings_.cadence)) {
    if (sampled_step_ != step) sample_probes();
    log_probes(clock_.time());
  }
  // Only at fixed steps, so that the speed of a run does not decide where it stops.
  bool finite = !clock_.is_due(probe_period_) || std::exchange(probes_finite_, true);
  if (clock_.is_due(history_cadence_)) {
    const Stopwatch stopwatch(seconds_.history);
    std::vector<double> values;
    for (const Quantity& quantity : simulation_.report()) values.push_back(quantity.value);
    if (!same_on_all_ranks(comm_, checksum_of(values))) {
      fail(
          "the app's report() differs between the ranks, so the history would depend on the split; "
          "compute each quantity with a reduction, such as hc::sum");
    }
    log(history_log_.get(), step, clock_.time(), values);
    finite = finite && all_finite(values);
  }
  return finite;
}

void Recorder::flush() {
  on_root(comm_, [&] {
    if (failure_) throw Error(*failure_);
    follow_logs();
    if (probe_log_) probe_log_->flush();
    if (history_log_) history_log_->flush();
    follow_logs();
  });
}

void Recorder::finish() {
  flush();
  on_root(comm_, [&] {
    if (probe_log_) probe_log_->finish();
  });
}

UserData Recorder::notes() const {
  UserData notes{
      {interpolation_key, interpolation_names[static_cast<int>(probe_settings_.interpolation)]}};
  if (probes_) notes[probes_key] = probes_checksum_;
  return notes;
}

void Recorder::print_results() const {
  if (probes_) {
    const std::size_t count = probe_settings_.points.size();
    const std::vector<std::string>& series = probe_settings_.fields.series;
    show("\nProbes at step {}:\n  {:<10} {:<28} {:>6}", sampled_step_, "name", "position",
         "owners");
    for (const std::string& name : series) show(" {:>16}", name);
    for (std::size_t n = 0; n < std::min(count, most_probes_shown); ++n) {
      const auto& [x, y, z] = probe_settings_.points[n];
      show("\n  {:<10} {:<28} {:>6}", probe_settings_.names[n],
           fmt::format("({:.10g}, {:.10g}, {:.10g})", x, y, z),
           probes_->owner_count(static_cast<Index>(n)));
      for (std::size_t s = 0; s < series.size(); ++s)
        show(" {:>16.9g}", values_[n * series.size() + s]);
    }
    show("\n");
    if (count > most_probes_shown) show("  and {} more\n", count - most_probes_shown);
  }
  show("\n");
  if (probe_log_) show("Probe log:  {}\n", directory_.probes(probe_settings_.hdf5).string());
  if (history_log_) show("History:    {}\n", directory_.history().string());
}

}  // namespace halocart::app::detail
