#include "app/saver.hpp"

#include <fmt/format.h>

#include "grid/grid_state.hpp"
#include "io/snapshot_index.hpp"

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

Saver::Saver(const Simulation& simulation, const Clock& clock, const OutputSettings& output,
             UserData notes)
    : simulation_(simulation),
      clock_(clock),
      output_(output),
      directory_(output.directory),
      notes_(std::move(notes)),
      snapshots_(output.directory, output.snapshots) {}

std::vector<Path> Saver::rewind_snapshots() const {
  std::vector<Path> renamed;
  if (output_.snapshot_every == 0) return renamed;
  const std::int64_t now = clock_.step();
  const auto comes_again = [&](std::int64_t step) {
    const std::optional<double> end = clock_.open_end();
    if (!end || step == now) return clock_.is_due(step, output_.snapshot_every);
    const std::optional<Metadata> saved = metadata_in(directory_.snapshot(step));
    return saved && (saved->time < *end ? step % output_.snapshot_every == 0 : saved->time == *end);
  };
  // Its state is in the checkpoint.
  const bool drop = !comes_again(now) && is_extra(directory_.snapshot(now)) &&
                    std::filesystem::exists(directory_.checkpoint(now));
  SnapshotIndex(directory_.path()).end_before(drop ? now : now + 1);
  if (drop) std::filesystem::remove(directory_.snapshot(now));
  for (const std::int64_t step : directory_.snapshots()) {
    // The others are replaced when the run gets there.
    if (step > now && !comes_again(step)) renamed.push_back(set_aside(directory_.snapshot(step)));
  }
  return renamed;
}

Metadata Saver::metadata() const {
  Metadata metadata{.user = notes_};
  simulation_.save(metadata.user);
  clock_.save(metadata);
  return metadata;
}

void Saver::write_snapshot() {
  Metadata saved = metadata();
  if (clock_.step() % output_.snapshot_every != 0) saved.user[extra_key] = 1;
  snapshots_.write(output_.snapshot_fields, saved);
}

void Saver::write_checkpoint() {
  const std::vector<AnyField> fields = saved_fields(simulation_);
  const Path path = directory_.checkpoint(clock_.step());
  halocart::write_checkpoint(path, fields, metadata(), {output_.snapshots.hints});
  on_root(state_of(fields.front().grid()).graph, [&] { directory_.keep_newest(output_.keep); });
  last_checkpoint_ = path;
}

void Saver::print_results() const {
  if (output_.snapshot_every > 0) fmt::print("Snapshots:  {}\n", directory_.index().string());
  if (last_checkpoint_) fmt::print("Checkpoint: {}\n", last_checkpoint_->string());
}

}  // namespace halocart::app::detail
