#include "app/run.hpp"

#include "app/load_config.hpp"
#include "app/loop.hpp"
#include "app/printing.hpp"
#include "app/program.hpp"
#include "app/run_record.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"
#include "internal/machine.hpp"

namespace halocart::app::detail {
namespace {

constexpr std::size_t most_changes_shown = 10;
// In a file's metadata, beside the record: what else decides which steps its run takes. The first
// has the intervals for whose sake steps are shortened. Each is left out where it has its default.
constexpr const char* intervals_key = "halocart.intervals";
constexpr const char* finish_every_key = "halocart.finish_every";
/// Says that the output after the newest checkpoint is from another run than wrote that.
constexpr const char* turn_mark = "changed\n";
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
  RunRecord record;
};

Ingredients configure(const App& app, const CommandLine& line) {
  const Config whole = load_config(share_file(MPI_COMM_WORLD, line.config, max_config_bytes),
                                   line.config, line.changes);
  const Table& config = whole.top;
  const GridSettings shape = read_grid(config.table("grid"));
  const TimeSettings time =
      read_time(config.table("time"), app.is_steady && app.is_steady(config.table(app.name)));
  OutputSettings output = read_output(config.table("output"), time, app.name);
  require_room_for(config.table("grid"), shape.options.cells, MPI_COMM_WORLD);
  const Grid grid(MPI_COMM_WORLD, shape.options);
  if (!time.tiling) forbid_time_tiles(grid);
  ProbeSettings probes =
      read_probes(config.table("probes"), shape.options, time, app.interpolation, MPI_COMM_WORLD);
  std::unique_ptr<Simulation> simulation = app.make(
      {grid, shape.spacing, config.table(app.name), config.table("boundary"),
       halo_needed(probes.interpolation), probes.points, time.dt.has_value(), output.directory});
  config.refuse_unknown_keys();
  agreed_grid("the app's fields", output.directory,
              StateList(all_fields(*simulation), simulation->particles()));
  for (const AnyField& field : all_fields(*simulation)) {
    if (const auto flaw = flaw_of_name(field.name()))
      fail("the name of field '", field.name(), "' ", *flaw);
  }
  choose_snapshot_fields(config.table("output"), *simulation, output);
  probes.fields = choose_fields(config.table("probes"), "fields", *simulation);
  Clock clock(config.table("time"), time, time_step_of(*simulation),
              std::array{output.history_cadence, output.checkpoint_cadence, output.snapshot_cadence,
                         probes.points.empty() ? Cadence{} : probes.cadence});
  std::vector<Path> inputs;
  for (const auto& [key, path] : whole.inputs()) inputs.push_back(path);
  RunRecord record(whole, app.name, own_comm(grid));
  return {grid,
          std::move(simulation),
          std::move(clock),
          time,
          std::move(probes),
          std::move(output),
          std::move(inputs),
          std::move(record)};
}

class Run {
 public:
  Run(const App& app, const CommandLine& line)
      : app_(app),
        line_(line),
        parts_(blaming_input([&] { return configure(app, line); })),
        comm_(own_comm(parts_.grid)),
        clock_(parts_.clock),
        directory_(parts_.output.directory) {}

  int perform() {
    on_root(comm_, [&] {
      directory_.claim();
      require_nothing_at_risk();
    });
    bool exists = directory_.is_claimed();
    broadcast(comm_, exists);
    if (exists) require_shared(comm_, directory_.path());
    const bool restarted = line_.restart && restart();
    if (!restarted) blaming_input([&] { parts_.simulation->initialise(); });
    parts_.record.set_step(clock_.fixed_dt());
    blaming_input([&] { clock_.adapt(*parts_.simulation); });
    if (clock_.step() > clock_.last_step()) {
      say(text("The checkpoint is at step ", clock_.step(),
               ", past the end of this run. Nothing was changed."));
      return 0;
    }
    Derivation derivation(*parts_.simulation);
    Recorder recorder = blaming_input([&] {
      return Recorder(parts_.grid, *parts_.simulation, clock_, std::move(parts_.probes),
                      parts_.output, directory_, derivation);
    });

    UserData notes = recorder.notes();
    notes[record_key] = parts_.record.lines();
    if (!clock_.shortening_intervals().empty())
      notes[intervals_key] = clock_.shortening_intervals();
    if (parts_.time.finish_every != TimeSettings{}.finish_every)
      notes[finish_every_key] = parts_.time.finish_every;
    if (restarted)
      takes_other_steps_ = differ_in(notes, intervals_key) || differ_in(notes, finish_every_key);
    identity_ = text(checksum_of_metadata({.user = notes}), " ",
                     checksum_of(parts_.grid.faces(Axis::x), parts_.grid.faces(Axis::y),
                                 parts_.grid.faces(Axis::z), parts_.grid.periodic()),
                     "\n");
    Saver saver(*parts_.simulation, clock_, parts_.output, directory_, derivation, notes);
    if (!exists) make_directory();
    FirstFiles first;
    on_root(comm_, [&] { first = prepare_directory(restarted, recorder, saver); });
    broadcast(comm_, first);
    recorder.start();
    introduce();
    return run_loop({*parts_.simulation, clock_, parts_.time, parts_.output, recorder, saver},
                    first);
  }

 private:
  void say(const std::string& words) const {
    if (parts_.grid.rank() == 0) show_line(words);
  }

  void require_nothing_at_risk() const {
    std::vector<Path> inputs = parts_.inputs;
    if ((line_.overwrite || line_.regrid) && line_.restart_file)
      inputs.push_back(*line_.restart_file);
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
    if (!line_.restart_file) on_root(comm_, [&] { steps = directory_.checkpoints(); });
    broadcast(comm_, steps);
    std::vector<Path> candidates;
    if (line_.restart_file) candidates.push_back(*line_.restart_file);
    for (const std::int64_t step : steps) candidates.push_back(directory_.checkpoint(step));

    std::vector<std::string> problems;
    for (const Path& path : candidates) {
      try {
        is_regridded_ = line_.regrid && mismatch_with(path) != Mismatch::none;
        saved_ = load(path);
      } catch (const DamagedFile& error) {
        problems.emplace_back(error.what());
        continue;
      }
      blaming_input([&] {
        take_over_from(path);
        parts_.simulation->restore(saved_);
        if (is_regridded_) parts_.simulation->regridded();
      });
      for (const std::string& problem : problems)
        notes_.push_back("Passing over a checkpoint: " + problem);
      notes_.push_back(text("Restarting from ", path.string(), " at step ", saved_.step,
                            is_regridded_ ? ", resampled to this grid" : ""));
      return true;
    }
    if (!problems.empty())
      fail(problems.front(), problems.size() > 1 ? "; no older checkpoint is sound either" : "");
    notes_.push_back(
        text("No checkpoint in ", directory_.path().string(), " yet: starting from step 0"));
    return false;
  }

  [[nodiscard]] Mismatch mismatch_with(const Path& checkpoint) const {
    Mismatch mismatch = Mismatch::none;
    if (parts_.grid.rank() == 0) mismatch = mismatch_of(checkpoint, parts_.grid);
    broadcast(comm_, mismatch);
    return mismatch;
  }

  /// A change may bring a new set, which then starts empty.
  [[nodiscard]] std::vector<AnyParticles> particles_from(const Path& checkpoint) const {
    std::vector<AnyParticles> sets = parts_.simulation->particles();
    std::erase_if(sets, [&](const AnyParticles& set) {
      bool is_new = false;
      if (parts_.grid.rank() == 0) is_new = lacks_particles(checkpoint, set.name());
      broadcast(comm_, is_new);
      if (!is_new || line_.allow_changes) return is_new;
      fail(quoted(checkpoint), " has no particles '", set.name(),
           "'; add --allow-changes to start them from there");
    });
    return sets;
  }

  [[nodiscard]] Metadata load(const Path& checkpoint) const {
    try {
      return read_checkpoint(
          checkpoint, StateList(saved_fields(*parts_.simulation), particles_from(checkpoint)),
          {.hints = parts_.output.snapshots.hints, .resample = is_regridded_});
    } catch (const DamagedFile&) {
      throw;
    } catch (const Error& error) {
      if (line_.regrid || mismatch_with(checkpoint) != Mismatch::cells) throw;
      fail(error.what(),
           ". To move its state to this grid, give --restart FILE --regrid and another "
           "output.directory");
    }
  }

  /// Refuses to splice two different runs, unless the command line allows it.
  void take_over_from(const Path& checkpoint) {
    RunRecord& record = parts_.record;
    const auto judge = [&] {
      const std::vector<std::string> changes = record.compare_with(saved_);
      changes_.clear();
      for (std::size_t n = 0; n < std::min(changes.size(), most_changes_shown); ++n)
        changes_ += text(n == 0 ? "" : "; ", changes[n]);
      if (changes.size() > most_changes_shown)
        changes_ += text("; and ", changes.size() - most_changes_shown, " more");
      if (!changes.empty() && parts_.time.is_steady)
        fail("a steady run cannot go on from another one: ", changes_,
             ". Start anew with --overwrite");
      if (changes.empty() || line_.allow_changes) return;
      fail(
          "this is not the run that wrote ", quoted(checkpoint), ": ", changes_,
          ". Add --allow-changes to go on from there all the same, or start anew with --overwrite");
    };
    // Which step applies depends on whether the rest is the same.
    judge();
    clock_.restore(saved_, changes_.empty() && !is_regridded_);
    if (!is_regridded_) {
      record.set_step(clock_.fixed_dt());
      judge();
    }
    if (!changes_.empty()) notes_.push_back("Changed from here on: " + changes_);
  }

  /// Whether the checkpoint has another value under that key, or only one of the two has any.
  [[nodiscard]] bool differ_in(const UserData& notes, const char* key) const {
    if (notes.contains(key) != saved_.user.contains(key)) return true;
    return notes.contains(key) && notes.at(key) != saved_.user.at(key);
  }

  void note_kept(const std::vector<Path>& kept) {
    if (kept.empty()) return;
    notes_.push_back(text("Earlier output is kept as ", kept.front().string(),
                          kept.size() > 1 ? text(" and ", kept.size() - 1, " more") : ""));
  }

  /// What the logs hold, if the directory's output is provably that of a run that this one
  /// continues.
  std::optional<Recorder::Survey> own_logs(bool restarted, const Recorder& recorder) {
    if (is_regridded_) return std::nullopt;
    if (line_.restart_file && !directory_.has_state_of(*line_.restart_file)) return std::nullopt;
    if (!restarted && !directory_.is_marked_unsaved(identity_)) return std::nullopt;
    Recorder::Survey logs = recorder.survey(saved_);
    std::ranges::copy(logs.gaps, std::back_inserter(notes_));
    return logs;
  }

  void make_directory() {
    on_root(comm_, [&] {
      make_directories(directory_.path());
      directory_.claim();
      if (directory_.output().empty()) return;
      fail("another run has just written to ", quoted(directory_.path()), "; set output.directory");
    });
    require_shared(comm_, directory_.path());
  }

  FirstFiles prepare_directory(bool restarted, const Recorder& recorder, Saver& saver) {
    const OutputSettings& output = parts_.output;
    const std::int64_t step = clock_.step();
    directory_.take_over();
    Recorder::Survey logs;
    if (line_.overwrite) {
      directory_.remove_output();
    } else if (const std::optional<Recorder::Survey> own = own_logs(restarted, recorder)) {
      logs = *own;
    } else {
      note_kept(directory_.set_all_aside());
    }
    directory_.remove_unfinished();

    const std::vector<std::int64_t> checkpoints = directory_.checkpoints();
    const bool turns = !changes_.empty() || takes_other_steps_;
    const bool leaves_course =
        turns || (restarted && directory_.is_marked_unsaved(turn_mark)) ||
        (line_.restart_file && !checkpoints.empty() && checkpoints.front() > step);
    if (logs.newest > step && (leaves_course || !logs.comes_again))
      note_kept(directory_.copy_logs_aside());
    if (leaves_course) note_kept(directory_.set_snapshots_aside_after(step));
    // Last, since they tell a second attempt that a course is being left.
    note_kept(directory_.set_checkpoints_aside_after(step));
    note_kept(saver.rewind_snapshots(line_.restart_file));
    saver.inherit_checkpoints(line_.restart_file);
    if (turns) {
      directory_.mark_unsaved(turn_mark);
    } else {
      restarted || !output.checkpoint_cadence ? directory_.unmark()
                                              : directory_.mark_unsaved(identity_);
    }

    // Without a checkpoint here, the next --restart would not find a state from elsewhere.
    const bool unsaved = !std::filesystem::exists(directory_.checkpoint(step));
    const bool is_due = output.checkpoint_cadence && (restarted || step == clock_.last_step());
    return {.snapshot = !restarted || !std::filesystem::exists(directory_.snapshot(step)),
            .checkpoint = unsaved && (is_due || is_regridded_)};
  }

  void introduce() const {
    const int ranks = parts_.grid.size();
    say(text(app_.name, ": ", size_text(parts_.grid.cells()), " cells on ", ranks,
             ranks == 1 ? " rank (" : " ranks (", size_text(parts_.grid.ranks()), "), ",
             execution_text(ranks_sharing_node(parts_.grid)),
             ", dt = ", fmt::format("{:g}", clock_.dt())));
    for (const std::string& note : notes_) say(note);
    for (int axis = 0; axis < 3; ++axis) {
      if (parts_.grid.cells()[axis] > 1 || parts_.grid.periodic()[axis]) continue;
      say(text("Hint: the ", axis_names[axis],
               " axis has one cell between two walls, which count, and may shorten the step. "
               "If nothing is meant to depend on ",
               axis_names[axis], ", make that axis periodic."));
    }
  }

  const App& app_;
  const CommandLine& line_;
  Ingredients parts_;
  MPI_Comm comm_;
  Clock& clock_;
  OutputDirectory directory_;

  Metadata saved_;                  ///< of the checkpoint that the run goes on from
  std::string changes_;             ///< from the run that wrote it
  bool takes_other_steps_ = false;  ///< than that run would have
  bool is_regridded_ = false;
  std::string identity_;            ///< the same for two runs that compute and record the same
  std::vector<std::string> notes_;  ///< held back until the run is sure to start
};

}  // namespace

int run_simulation(const App& app, const CommandLine& line) { return Run(app, line).perform(); }

}  // namespace halocart::app::detail
