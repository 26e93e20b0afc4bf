#include "app/interruptions.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "app/library.hpp"
#include "internal/basics.hpp"

namespace halocart::app::detail {
namespace {

/// Open MPI 5's launcher kills its ranks a quarter of a second after it has passed SIGTERM on.
constexpr double seconds_between_looks = 0.05;
constexpr double most_steps_between_looks = 1e4;

std::atomic<int> caught_signal{0};

double start_of_program() {
  static const double start = clock_seconds();
  return start;
}

}  // namespace

void catch_signals() {
  start_of_program();
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGUSR1, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

Interruptions::Interruptions(MPI_Comm comm, const TimeSettings& time, const OutputSettings& output)
    : comm_(comm),
      wall_limit_(time.wall_limit),
      checkpoint_seconds_(output.checkpoint_seconds),
      last_checkpoint_(clock_seconds()) {}

Interruptions::Decision Interruptions::decide(std::int64_t steps, double seconds,
                                              double longest_checkpoint, bool log_failed) {
  const double now = clock_seconds();
  std::array seen{static_cast<double>(caught_signal), seconds / static_cast<double>(steps),
                  now - last_checkpoint_, now - start_of_program() + 2 * longest_checkpoint,
                  log_failed ? 1.0 : 0.0};
  MPI_Allreduce(MPI_IN_PLACE, seen.data(), seen.size(), MPI_DOUBLE, MPI_MAX, comm_);
  const auto [signal, step_seconds, unsaved_seconds, seconds_when_saved, failed] = seen;

  patience_ = static_cast<std::int64_t>(
      std::clamp(seconds_between_looks / step_seconds, 1.0, most_steps_between_looks));
  steps_in_time_ = static_cast<std::int64_t>(
      wall_limit_ ? std::clamp((*wall_limit_ - seconds_when_saved) / step_seconds, 1.0,
                               most_steps_between_looks)
                  : most_steps_between_looks);
  Decision decision{.terminated = signal == SIGTERM, .log_failed = failed != 0};
  if (signal != 0) {
    decision.stop = signal == SIGTERM ? "SIGTERM" : "SIGUSR1";
  } else if (wall_limit_ &&
             seconds_when_saved + static_cast<double>(patience_) * step_seconds > *wall_limit_) {
    decision.stop = "time.wall_limit";
  }
  decision.checkpoint =
      decision.stop || (checkpoint_seconds_ > 0 && unsaved_seconds >= checkpoint_seconds_);
  return decision;
}

void Interruptions::note_checkpoint() { last_checkpoint_ = clock_seconds(); }

}  // namespace halocart::app::detail
