#include "app/run.hpp"

#include <fmt/format.h>

#include "app/load_config.hpp"
#include "app/loop.hpp"
#include "app/program.hpp"
#include "geometry/weights.hpp"
#include "grid/grid_state.hpp"
#include "io/state_file.hpp"
#include "runtime/device.hpp"

namespace halocart::app::detail {
namespace {

constexpr Index max_config_bytes = Index{16} << 20U;

/// What the config describes.
struct Ingredients {
  Grid grid;
  std::unique_ptr<Simulation> simulation;
  Clock clock;
  TimeSettings time;
  ProbeSettings probes;
  OutputSettings output;
  std::vector<Path> inputs;
};

Ingredients configure(const App& app, const CommandLine& line) {
  const auto [config, inputs] = load_config(
      share_file(MPI_COMM_WORLD, line.config, max_config_bytes), line.config, line.changes);
  const GridSettings shape = read_grid(config.table("grid"));
  const TimeSettings time = read_time(config.table("time"));
  OutputSettings output = read_output(config.table("output"), app.name);
  const Grid grid(MPI_COMM_WORLD, shape.options);
  if (!time.tiling) state_of(grid).thresholds.time_tile[0] = 1;
  ProbeSettings probes =
      read_probes(config.table("probes"), shape.options, app.interpolation, MPI_COMM_WORLD);
  std::unique_ptr<Simulation> simulation =
      app.make({grid, shape.spacing, config.table(app.name), config.table("boundary"),
                halo_needed(probes.interpolation)});
  config.refuse_unknown_keys();
  agreed_grid("the app's fields", output.directory, saved_fields(*simulation));
  choose_snapshot_fields(config.table("output"), simulation->fields(), output);
  const Clock clock(config.table("time"), time, time_step_of(*simulation));
  return {grid, std::move(simulation), clock, time, std::move(probes), std::move(output), *inputs};
}

class Run {
 public:
  Run(const App& app, const CommandLine& line)
      : app_(app),
        line_(line),
        parts_(blaming_input([&] { return configure(app, line); })),
        grid_(state_of(parts_.grid)),
        clock_(parts_.clock),
        directory_(parts_.output.directory) {}

  void perform() {
    on_root(grid_.graph, [&] {
      directory_.claim();
      require_nothing_at_risk();
    });
    const bool restarted = line_.restart && restart();
    if (!restarted) blaming_input([&] { parts_.simulation->initialise(); });
    blaming_input([&] { clock_.adapt(*parts_.simulation); });
    if (clock_.step() > clock_.last_step()) {
      return say(text("The checkpoint is at step ", clock_.step(),
                      ", past the end of this run. Nothing was changed."));
    }
    Recorder recorder = blaming_input([&] {
      return Recorder(parts_.grid, *parts_.simulation, clock_, std::move(parts_.probes),
                      parts_.output);
    });

    Saver saver(*parts_.simulation, clock_, parts_.output, recorder.notes());
    FirstFiles first;
    on_root(grid_.graph, [&] { first = prepare_directory(restarted, recorder, saver); });
    broadcast(grid_.graph, first);
    recorder.start();
    introduce();
    run_loop({*parts_.simulation, clock_, parts_.time, parts_.output, recorder, saver}, first);
  }

 private:
  void say(const std::string& words) const {
    if (grid_.rank == 0) fmt::print("{}\n", words);
    std::fflush(stdout);
  }

  void require_nothing_at_risk() const {
    std::vector<Path> inputs = parts_.inputs;
    if (line_.overwrite && line_.restart_file) inputs.push_back(*line_.restart_file);
    for (const Path& input : inputs) {
      if (!directory_.holds(input)) continue;
      fail(quoted(input),
           " is an input of this run, but its output would replace it; move it, or set "
           "output.directory");
    }
    const std::vector<Path> files = directory_.output();
    if (files.empty() || line_.restart || line_.overwrite) return;
    fail(quoted(directory_.path()), " holds the output of another run, such as ",
         files.front().filename().string(),
         "; add --restart to continue it, add --overwrite to delete it, or set output.directory");
  }

  /// Loads the checkpoint that the command line asks for. Returns whether there was one.
  bool restart() {
    std::vector<std::int64_t> steps;
    if (!line_.restart_file) on_root(grid_.graph, [&] { steps = directory_.checkpoints(); });
    broadcast(grid_.graph, steps);
    std::vector<Path> candidates;
    if (line_.restart_file) candidates.push_back(*line_.restart_file);
    for (const std::int64_t step : steps) candidates.push_back(directory_.checkpoint(step));

    std::vector<std::string> problems;
    for (const Path& path : candidates) {
      try {
        saved_ = read_checkpoint(path, saved_fields(*parts_.simulation),
                                 {parts_.output.snapshots.hints});
      } catch (const DamagedFile& error) {
        problems.emplace_back(error.what());
        continue;
      }
      blaming_input([&] { clock_.restore(saved_); });
      parts_.simulation->restore(saved_);
      for (const std::string& problem : problems)
        notes_.push_back("Passing over a checkpoint: " + problem);
      notes_.push_back(text("Restarting from ", path.string(), " at step ", saved_.step));
      return true;
    }
    if (!problems.empty())
      fail(problems.front(), problems.size() > 1 ? "; no older checkpoint is sound either" : "");
    notes_.push_back(
        text("No checkpoint in ", directory_.path().string(), " yet: starting from step 0"));
    return false;
  }

  void note_kept(const std::vector<Path>& kept) {
    if (kept.empty()) return;
    notes_.push_back(text("Earlier output is kept as ", kept.front().string(),
                          kept.size() > 1 ? text(" and ", kept.size() - 1, " more") : ""));
  }

  /// Whether the directory's output is that of a run that this one continues.
  bool continues_output(bool restarted, const Recorder& recorder) {
    if (line_.restart_file && !directory_.has_state_of(*line_.restart_file)) return false;
    const auto [newest_row, gaps] = recorder.survey(saved_);
    std::ranges::copy(gaps, std::back_inserter(notes_));
    if (restarted) return true;
    // This config, killed before its first checkpoint, cannot have come further than that.
    const std::vector<std::int64_t> snapshots = directory_.snapshots();
    const std::int64_t every = parts_.output.checkpoint_every;
    return std::max(newest_row, snapshots.empty() ? -1 : snapshots.front()) <=
           (clock_.open_end() ? every : std::min(every, clock_.last_step()));
  }

  FirstFiles prepare_directory(bool restarted, const Recorder& recorder, const Saver& saver) {
    const OutputSettings& output = parts_.output;
    const std::int64_t step = clock_.step();
    make_directories(directory_.path());
    if (directory_.claim() && !directory_.output().empty())
      fail("another run has just written to ", quoted(directory_.path()), "; set output.directory");
    if (line_.overwrite) {
      directory_.remove_output();
    } else if (!continues_output(restarted, recorder)) {
      note_kept(directory_.set_all_aside());
    }
    directory_.remove_unfinished();

    const std::vector<std::int64_t> checkpoints = directory_.checkpoints();
    if (line_.restart_file && !checkpoints.empty() && checkpoints.front() > step) {
      note_kept(directory_.copy_logs_aside());
      note_kept(directory_.set_snapshots_aside_after(step));
    }
    // Last, since they tell a second attempt that a course is being left.
    note_kept(directory_.set_checkpoints_aside_after(step));
    note_kept(saver.rewind_snapshots());
    // A kill may have come between the last checkpoint and the removal of an old one.
    if (step == clock_.last_step() && std::ssize(checkpoints) == output.keep + 1)
      directory_.keep_newest(output.keep);

    // Without a checkpoint here, the next --restart would not find a state from elsewhere.
    const bool unsaved = !std::filesystem::exists(directory_.checkpoint(step));
    return {.snapshot = !restarted || !std::filesystem::exists(directory_.snapshot(step)),
            .checkpoint = unsaved && output.checkpoint_every > 0 &&
                          (restarted || step == clock_.last_step())};
  }

  void introduce() const {
    const int ranks = parts_.grid.size();
    say(text(app_.name, ": ", size_text(parts_.grid.cells()), " cells on ", ranks,
             ranks == 1 ? " rank (" : " ranks (", size_text(parts_.grid.ranks()), "), ",
             execution_text(), ", dt = ", fmt::format("{:g}", clock_.dt())));
    for (const std::string& note : notes_) say(note);
  }

  const App& app_;
  const CommandLine& line_;
  Ingredients parts_;
  GridState& grid_;
  Clock& clock_;
  OutputDirectory directory_;

  Metadata saved_;                  ///< of the checkpoint that the run goes on from
  std::vector<std::string> notes_;  ///< held back until the run is sure to start
};

}  // namespace

void run_simulation(const App& app, const CommandLine& line) { Run(app, line).perform(); }

}  // namespace halocart::app::detail
