#include "app/saver.hpp"

#include "app/printing.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"

namespace halocart::app::detail {
namespace {

/// Marks a snapshot that was taken only because its run ended there.
constexpr const char* extra_key = "halocart.extra";

/// Nothing for a file that is missing or damaged.
std::optional<Metadata> metadata_in(const Path& snapshot) {
  try {
    return read_metadata(snapshot);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_extra(const Path& snapshot) {
  const std::optional<Metadata> saved = metadata_in(snapshot);
  return saved && saved->user.contains(extra_key);
}

}  // namespace

std::vector<AnyField> saved_fields(const Simulation& simulation) {
  std::vector<AnyField> fields = simulation.fields();
  for (const AnyField& field : simulation.hidden_fields()) fields.push_back(field);
  return fields;
}

std::vector<AnyField> all_fields(const Simulation& simulation) {
  std::vector<AnyField> fields = saved_fields(simulation);
  for (const AnyField& field : simulation.derived_fields()) fields.push_back(field);
  return fields;
}

Saver::Saver(const Simulation& simulation, const Clock& clock, const OutputSettings& output,
             const OutputDirectory& directory, Derivation& derivation, UserData notes)
    : simulation_(simulation),
      clock_(clock),
      output_(output),
      directory_(directory),
      derivation_(derivation),
      comm_(own_comm(simulation.fields().front().grid())),
      notes_(std::move(notes)),
      snapshots_(output.directory, output.snapshots) {}

std::vector<Path> Saver::rewind_snapshots(const std::optional<Path>& named) const {
  std::vector<Path> renamed;
  if (!output_.snapshot_cadence) return renamed;
  const std::int64_t now = clock_.step();
  const auto comes_again = [&](std::int64_t step) {
    if (step == now) return clock_.is_due(output_.snapshot_cadence);
    const std::optional<Metadata> saved = metadata_in(directory_.snapshot(step));
    return clock_.comes_again(output_.snapshot_cadence, {step, saved ? saved->time : std::nan("")},
                              true);
  };
  // Its state is in the checkpoint.
  std::error_code missing;
  const bool is_named =
      named && std::filesystem::equivalent(*named, directory_.snapshot(now), missing);
  const bool drop = !is_named && !comes_again(now) && is_extra(directory_.snapshot(now)) &&
                    std::filesystem::exists(directory_.checkpoint(now));
  SnapshotIndex(directory_.path()).end_before(drop ? now : now + 1);
  if (drop) std::filesystem::remove(directory_.snapshot(now));
  for (const std::int64_t step : directory_.snapshots()) {
    // The others are replaced when the run gets there.
    if (step > now && !comes_again(step)) renamed.push_back(set_aside(directory_.snapshot(step)));
  }
  return renamed;
}

void Saver::inherit_checkpoints(const std::optional<Path>& named) {
  Retention& retention = retention_.emplace(directory_, output_.keep, named);
  // A kill may have come between the last checkpoint and the removal of an old one.
  if (clock_.step() == clock_.last_step()) retention.remove_replaced();
}

Metadata Saver::metadata() const {
  Metadata metadata{.user = notes_};
  simulation_.save(metadata.user);
  clock_.save(metadata);
  return metadata;
}

void Saver::write(const File& file, bool more_steps, FunctionRef<bool()> in_background,
                  FunctionRef<void()> now) {
  on_root(comm_, [&] {
    directory_.require_claimed();
    retention_.value().wait();
  });
  if (!output_.asynchronous || !more_steps) {
    now();
  } else if (in_background()) {
    under_way_ = file;
    return;
  } else if (!std::exchange(has_lacked_memory_, true) && rank_in(comm_) == 0) {
    show_line(text("At step ", clock_.step(),
                   ": there is no memory for a copy, so the run waits for such a file"));
  }
  note_written(file);
}

void Saver::write_snapshot(bool more_steps) {
  complete(true);
  Metadata saved = metadata();
  if (!clock_.is_regular(output_.snapshot_cadence)) saved.user[extra_key] = 1;
  derivation_.prepare(output_.snapshot_fields, clock_.step());
  const StateList fields(output_.snapshot_fields.fields, simulation_.particles());
  write(
      {}, more_steps, [&] { return background_.write_snapshot(snapshots_, fields, saved); },
      [&] { snapshots_.write(fields, saved); });
}

void Saver::write_checkpoint(bool more_steps) {
  complete(true);
  const Path path = directory_.checkpoint(clock_.step());
  Metadata saved = metadata();
  saved.user[keep_key] = output_.keep;
  const StateList fields(saved_fields(simulation_), simulation_.particles());
  const FileOptions options{output_.snapshots.hints};
  write(
      {clock_.step()}, more_steps,
      [&] { return background_.write_checkpoint(path, fields, saved, options); },
      [&] { halocart::write_checkpoint(path, fields, saved, options); });
}

void Saver::complete(bool waits) {
  if (!under_way_) return;
  const File file = *std::exchange(under_way_, std::nullopt);
  try {
    on_root(comm_, [&] { directory_.require_claimed(); });
  } catch (const Error&) {
    background_.cancel();
    throw;
  }
  if (waits) background_.wait();
  if (background_.poll()) return note_written(file);
  under_way_ = file;
}

void Saver::note_written(const File& file) {
  if (!file.checkpoint_step) return;
  const std::int64_t step = *file.checkpoint_step;
  on_root(comm_, [&] {
    directory_.unmark();
    retention_.value().add(step);
    retention_.value().remove_replaced();
  });
  last_checkpoint_ = directory_.checkpoint(step);
  longest_checkpoint_ = std::max(longest_checkpoint_, clock_seconds() - file.started_at);
}

void Saver::finish() {
  complete(true);
  on_root(comm_, [&] { directory_.unmark(); });
}

void Saver::print_results() const {
  if (output_.snapshot_cadence) show("Snapshots:  {}\n", directory_.index().string());
  if (last_checkpoint_) show("Checkpoint: {}\n", last_checkpoint_->string());
}

}  // namespace halocart::app::detail
