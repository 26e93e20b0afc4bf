#include "app/loop.hpp"

#include <csignal>

#include <halocart/program/program.hpp>

#include "app/interruptions.hpp"
#include "app/printing.hpp"
#include "app/progress.hpp"
#include "internal/basics.hpp"
#include "internal/grids.hpp"
#include "internal/machine.hpp"

namespace halocart::app::detail {
namespace {

class Loop : ReadyRun {
 public:
  explicit Loop(const ReadyRun& run)
      : ReadyRun(run),
        fields_(saved_fields(simulation)),
        handles_(all_fields(simulation)),
        grid_(fields_.front().grid()),
        comm_(own_comm(grid_)),
        cells_(static_cast<double>(Box{{}, grid_.cells()}.count())),
        interruptions_(comm_, time, output),
        end_(simulation, time.finish_every) {}

  int perform(const FirstFiles& first) {
    const std::int64_t first_step = clock.step();
    before_ = seconds_spent(grid_);
    double seconds = 0;
    Interruptions::Decision end;
    {
      const Stopwatch stopwatch(seconds);
      try {
        write_output(first.snapshot && clock.is_due(output.snapshot_cadence), first.checkpoint,
                     false);
        end = take_steps();
        recorder.finish();
      } catch (const std::exception& error) {
        keep_file_under_way(error);
        throw;
      }
      const Stopwatch waiting(checkpoint_seconds_);
      saver.finish();
    }
    if (clock.has_finished() && grid_.rank() == 0)
      show("\nThe app has finished the run at step {}.\n", clock.step());
    summarise(clock.step() - first_step, seconds);
    if (clock.step() == clock.last_step()) {
      simulation.conclude();
      return 0;
    }
    if (grid_.rank() == 0) {
      show("\nStopped by {} at step {} of {}; --restart goes on from there.\n", end.stop.value(),
           clock.step(), clock.last_step());
    }
    return end.terminated ? 128 + SIGTERM : 0;
  }

 private:
  /// It holds a state from before the error, and may be the best to go on from.
  void keep_file_under_way(const std::exception& error) {
    if (!saver.is_writing()) return;
    if (!all_ranks_arrive(comm_)) abort_job(error.what());
    try {
      saver.complete(true);
    } catch (const Error& second) {
      if (std::string_view(second.what()) != error.what())
        fail(error.what(), ". Besides, ", second.what());
    }
  }

  /// Returns why it ended early, if it did.
  Interruptions::Decision take_steps() {
    Progress progress(clock.step(), cells_);
    while (clock.step() < clock.last_step()) {
      const Steps steps = clock.take(steps_at_once());
      const double start = clock_seconds();
      advance(steps);
      Interruptions::Decision decision = interruptions_.decide(
          steps.count, device_clock() - start, saver.longest_checkpoint(), recorder.has_failed());
      if (decision.log_failed) recorder.flush();  // which throws the reason
      write_output(clock.is_due(output.snapshot_cadence),
                   decision.checkpoint || clock.is_due(output.checkpoint_cadence),
                   decision.stop.has_value());
      if (grid_.rank() == 0) progress.show(clock.step(), clock.last_step(), clock.time());
      if (decision.stop) return decision;
    }
    return {};
  }

  /// The way to the next output, in even parts after which the ranks look for signals.
  [[nodiscard]] std::int64_t steps_at_once() const {
    const std::int64_t way = std::min(
        {recorder.steps_to_next(), clock.steps_until_due(end_.cadence()),
         clock.steps_until_due({time.check_every}), clock.steps_until_due(output.snapshot_cadence),
         clock.steps_until_due(output.checkpoint_cadence)});
    return even_part(way, interruptions_.patience(preferred_steps_));
  }

  void renew_program(const Steps& steps) {
    if (programmed_ && Clock::keep_same_time(*programmed_, steps)) return;
    program_ = simulation.program(programmed_.emplace(steps));
    // Where a run ends depends on the machine's speed, and so would what one callback hands
    // another.
    one_by_one_ = program_ && program_->may_feed_back();
    recorder.sample_in(program_ ? &*program_ : nullptr, steps);
    preferred_steps_ = program_ && !one_by_one_ ? program_->preferred_rounds() : 1;
  }

  void advance(const Steps& steps) {
    try {
      renew_program(steps);
      const std::int64_t rounds = one_by_one_ ? 1 : steps.count;
      for (std::int64_t n = 0; program_ && n < steps.count; n += rounds)
        program_->run(rounds, steps.first + n);
      if (!program_) simulation.advance(steps);
      if (all_fields(simulation) != handles_) {
        fail(
            "the app now gives other fields than at its start; exchange their values with "
            "swap_values, not the handles with std::swap or =");
      }
      end_.ask(clock);
      clock.adapt(simulation);
    } catch (const std::exception& error) {
      if (!all_ranks_arrive(comm_)) abort_job(error.what());
      recorder.finish();
      // A run that has blown up fails in its solver, or in finding its next step.
      const std::optional<std::string> found =
          time.check_every > 0 ? first_non_finite(fields_) : std::nullopt;
      fail("after step ", steps.first, " (t = ", steps.time(0),
           "): ", found ? *found + ". So " : "", error.what());
    }
  }

  /// A restart needs all output up to its checkpoint's step, so the checkpoint comes last.
  void write_output(bool snapshot, bool checkpoint, bool stops) {
    const bool more_steps = !stops && clock.step() < clock.last_step();
    const bool rows_finite = recorder.record();

    if (time.check_every > 0 &&
        (!rows_finite || snapshot || checkpoint || clock.is_due({time.check_every}))) {
      require_finite(checkpoint ? fields_ : simulation.fields());
    }
    if (saver.is_writing()) {
      const Stopwatch stopwatch(checkpoint_seconds_);
      saver.complete(false);
    }
    if (snapshot) {
      const Stopwatch stopwatch(snapshot_seconds_);
      saver.write_snapshot(more_steps);
    }
    if (checkpoint) {
      const Stopwatch stopwatch(checkpoint_seconds_);
      recorder.flush();
      saver.write_checkpoint(more_steps);
      interruptions_.note_checkpoint();
    }
  }

  [[nodiscard]] std::optional<std::string> first_non_finite(
      const std::vector<AnyField>& fields) const {
    for (const AnyField& field : fields) {
      if (std::optional<std::string> found = find_non_finite(field)) return found;
    }
    for (const AnyParticles& set : simulation.particles()) {
      if (std::optional<std::string> found = find_non_finite(set)) return found;
    }
    return std::nullopt;
  }

  void require_finite(const std::vector<AnyField>& fields) {
    const std::optional<std::string> found = first_non_finite(fields);
    if (!found) return;
    recorder.finish();
    const std::optional<std::int64_t> probed = recorder.first_non_finite();
    fail("at step ", clock.step(), " (t = ", clock.time(), "), ", *found,
         probed ? text(". A probe first read such a number at step ", *probed) : "",
         ". No checkpoint was written of this state");
  }

  void summarise(std::int64_t steps, double seconds) const {
    constexpr std::array names{"stencils", "halos and walls", "probes",
                               "history",  "snapshots",       "checkpoints"};
    const SecondsSpent now = seconds_spent(grid_);
    const auto [probe_log, history] = recorder.seconds();
    std::array shares{seconds, now.halos - before_.halos, now.probes - before_.probes + probe_log,
                      history, snapshot_seconds_,         checkpoint_seconds_,
                      seconds};
    for (std::size_t n = 1; n < names.size(); ++n) shares[0] -= shares[n];
    MPI_Allreduce(MPI_IN_PLACE, shares.data(), shares.size(), MPI_DOUBLE, MPI_SUM, comm_);
    if (grid_.rank() != 0) return;
    show("\n{} steps in {}: {} cell updates per second\n", steps, duration_text(seconds),
         rate_text(cells_ * static_cast<double>(steps) / seconds));
    for (std::size_t n = 0; n < names.size(); ++n) {
      show("  {:<16} {:>11} {:>5.1f}%\n", names[n], duration_text(shares[n] / grid_.size()),
           100 * shares[n] / shares.back());
    }
    if (fields_on_device()) {
      const DeviceCounts& counts = device_counts();
      show(
          "On rank 0's device: {} launches, {} fences ({} for timing), {} copies, {} allocations\n",
          counts.launches, counts.fences, counts.timings, counts.copies, counts.allocations);
    }
    recorder.print_results();
    saver.print_results();
  }

  std::vector<AnyField> fields_;
  std::vector<AnyField> handles_;  ///< also of the derived fields
  Grid grid_;
  MPI_Comm comm_;
  double cells_;
  Interruptions interruptions_;
  EndOfRun end_;
  std::optional<Steps> programmed_;  ///< those for which the app was last asked for its program
  std::optional<Program> program_;
  bool one_by_one_ = false;
  std::int64_t preferred_steps_ = 1;
  SecondsSpent before_;  ///< the first step
  double snapshot_seconds_ = 0;
  double checkpoint_seconds_ = 0;
};

}  // namespace

int run_loop(const ReadyRun& run, const FirstFiles& first) { return Loop(run).perform(first); }

}  // namespace halocart::app::detail

std::optional<halocart::Program> halocart::app::Simulation::program(const Steps& /*steps*/) {
  return {};
}

void halocart::app::Simulation::advance(const Steps& /*steps*/) {
  throw Error("the app takes no steps; its Simulation must override program() or advance()");
}
