#pragma once

// What an app gives the driver, and the call that runs it.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halocart/app/config.hpp>
#include <halocart/field/any_field.hpp>
#include <halocart/grid/grid.hpp>
#include <halocart/io/checkpoint.hpp>

namespace halocart {
class Program;
}

namespace halocart::app {

namespace detail {
class Clock;
class EndOfRun;
}  // namespace detail

/// What a simulation is made from.
struct Setup {
  Grid grid;
  /// The cell size, unless an axis is stretched.
  std::optional<Point> spacing;
  Table config;    ///< the app's own table
  Table boundary;  ///< [boundary]
  /// The halo that the config's probes need in the fields that they sample.
  int probe_halo = 1;
  /// Where those probes are. The list lasts only until the simulation has been made.
  std::span<const Point> probes{};
  bool has_dt = false;  ///< whether the config gives `time.dt`
  /// The output directory, for files of the app's own. It exists from the first step on.
  std::filesystem::path directory{};
};

struct TimeStep {
  double preferred = 0;  ///< used unless the config gives `time.dt`
  double limit = std::numeric_limits<double>::infinity();  ///< a longer one is refused as unstable
  /// For schemes that need steps of one length. The run then ends on the first step at or after
  /// `time.end`, where otherwise it shortens the last, and so it is with output by time. A restart
  /// must keep `dt`.
  bool uniform = false;
  /// For limits that depend on the state. Only this flag counts until the state is set. The driver
  /// then asks again, and after every step.
  bool adaptive = false;
};

/// Consecutive steps of one length.
class Steps {
 public:
  std::int64_t first = 0;
  std::int64_t count = 0;
  double dt = 0;

  /// The time at the start of the n-th of them. It has the same bits however a run is cut up.
  [[nodiscard]] double time(std::int64_t n) const { return time_of(first + n); }
  /// The same for a step by its number in the whole run.
  [[nodiscard]] double time_of(std::int64_t step) const {
    if (landing_ && step == origin_ + 1) return *landing_;
    return origin_time_ + static_cast<double>(step - origin_) * dt;
  }

 private:
  friend class detail::Clock;

  /// The step from which `dt` has held, and its time.
  std::int64_t origin_ = 0;
  double origin_time_ = 0;
  std::optional<double> landing_;  ///< the time that a shortened step ends at
};

struct Quantity {
  std::string name;
  double value = 0;
};

/// The physics of an app. Every rank makes each call.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  /// The fields to probe and to save.
  [[nodiscard]] virtual std::vector<AnyField> fields() const = 0;
  /// Further fields that a restart needs.
  [[nodiscard]] virtual std::vector<AnyField> hidden_fields() const { return {}; }
  /// Sets of particles, for checkpoints and snapshots. After --allow-changes, one that the
  /// checkpoint lacks is empty.
  [[nodiscard]] virtual std::vector<AnyParticles> particles() const { return {}; }
  /// Fields that follow from the others. They are probed and in snapshots, but in no checkpoint.
  [[nodiscard]] virtual std::vector<AnyField> derived_fields() const { return {}; }
  /// Computes those. It is called only before an output that has one of them.
  virtual void derive() const {}
  [[nodiscard]] virtual TimeStep time_step() const = 0;

  /// Sets the state at step 0. A restart loads the fields and calls `restore` instead.
  virtual void initialise() = 0;
  /// One time step of the length `steps.dt`, in which round `n` starts at `steps.time_of(n)`. The
  /// driver asks again when the length changes, adds its probes, and runs it.
  [[nodiscard]] virtual std::optional<Program> program(const Steps& steps);
  /// Takes the steps, in an app that gives no `program`.
  virtual void advance(const Steps& steps);
  /// The columns of history.csv, always the same ones.
  [[nodiscard]] virtual std::vector<Quantity> report() const = 0;
  /// Whether the run is to end before the config says so, as on convergence. If an app overrides
  /// it, it is asked after every `time.finish_every` steps.
  [[nodiscard]] virtual bool finished() const {
    may_finish_ = false;
    return false;
  }
  /// Follows the output of the last step, but not a stop from which the run is to go on.
  virtual void conclude() const {}

  /// State beside the fields. Names that start with "halocart." are the driver's.
  virtual void save(UserData& /*data*/) const {}
  /// Follows the loading of the fields. Walls that depend on time are to be set here.
  virtual void restore(const Metadata& /*saved*/) {}
  /// Follows `restore` where --regrid has resampled the fields, each by itself. It may mend what
  /// must hold between them.
  virtual void regridded() {}

 private:
  friend class detail::EndOfRun;
  /// Until `finished` turns out not to be overridden. From then on, steps need not wait for it.
  mutable bool may_finish_ = true;
};

struct App {
  std::string name{};  ///< of its config table, and of its default output directory
  std::string description{};
  /// Reads the app's keys and makes its fields.
  std::function<std::unique_ptr<Simulation>(const Setup&)> make{};
  Interpolation interpolation = Interpolation::linear;  ///< the probes' default
  /// Whether the app's own table asks for no steps, since `initialise` finds the result. The run
  /// then needs no [time], and writes step 0.
  std::function<bool(const Table&)> is_steady{};
};

/// The whole program, on MPI_COMM_WORLD. Returns the exit status: 0, 1 after an error, 2 for a
/// wrong command line or config, or 143 after SIGTERM. An error is printed once.
int run(int argc, char** argv, const App& app);

}  // namespace halocart::app
