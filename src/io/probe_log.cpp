#include <cstdio>
#include <set>

#include <halocart/io/probe_log.hpp>

#include "base/plain_text.hpp"
#include "field/field_state.hpp"
#include "io/log.hpp"
#include "io/series.hpp"
#include "io/state_file.hpp"

namespace halocart {

using detail::fail;

std::unique_ptr<detail::Log> detail::probe_log(const Path& path, ProbeColumns columns) {
  if (path.extension() == ".h5") return hdf5_probe_log(path, std::move(columns));
  std::vector<std::string> header;
  for (const std::string& probe : columns.names) {
    for (const std::string& name : columns.series) header.push_back(text(name, ":", probe));
  }
  return csv_log(path, header);
}

struct ProbeLog::State {
  State(const detail::Path& given, Probes at, const FieldList& list, const ProbeLogOptions& options)
      : grid(detail::common_grid("ProbeLog", list)),
        probes(std::move(at)),
        fields(list.begin(), list.end()),
        columns{{}, options.names, probes.points()},
        overwrite(options.overwrite) {
    agree(grid.graph, [&] {
      path = std::filesystem::absolute(given);  // the program may change its directory
      name_columns();
    });
    probes.sample(fields, values);  // shows at once whether the halos suffice
    grid.workspace<detail::OpenLogs>().flushes.emplace_back(this, [this] { flush(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    std::erase_if(grid.workspace<detail::OpenLogs>().flushes,
                  [this](const auto& entry) { return entry.first == this; });
    try {
      close();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "halocart: %s\n", error.what());
    }
  }

  void name_columns() {
    std::vector<std::string>& names = columns.names;
    const std::size_t count = columns.points.size();
    if (count == 0) fail("a probe log needs at least one point");
    if (!names.empty() && names.size() != count)
      fail("the probe log has ", count, " points, but ", names.size(), " names");
    names.resize(count);
    std::set<std::string> taken;
    for (std::size_t n = 0; n < count; ++n) {
      if (names[n].empty()) names[n] = detail::text("p", n);
      if (const auto flaw = detail::flaw_of_probe_name(names[n])) fail("a probe's name ", *flaw);
      if (!taken.insert(names[n]).second) fail("two probes are named '", names[n], "'");
    }
    taken.clear();
    for (const FieldInfo& field : detail::infos_of(fields)) {
      if (const auto flaw = detail::flaw_of_name(field.name)) fail("a field's name ", *flaw);
      for (const std::string& series : detail::series_of(field)) {
        if (!taken.insert(series).second) fail("the probe log would have '", series, "' twice");
        columns.series.push_back(series);
      }
    }
  }

  // The rest runs on rank 0.

  void open(std::int64_t step) {
    detail::make_directories(path.parent_path());
    std::unique_ptr<detail::Log> log = detail::probe_log(path, columns);
    const std::vector<detail::Moment> rows = log->existing_rows();
    if (!overwrite && !rows.empty() && rows.front().step >= step) {
      fail(detail::quoted(path), " has rows from step ", rows.front().step, " to ",
           rows.back().step, ", and a run that starts at step ", step,
           " would drop them all; move the file away, or set the option overwrite");
    }
    log->start_at(step);
    file = std::move(log);
  }

  void append(std::int64_t step, double time) {
    if (failure) fail(*std::exchange(failure, std::nullopt));
    // A run that goes on after a refusal must not pass for a restart at its next step.
    if (!first_step) first_step = step;
    if (!file) open(*first_step);
    first_step.reset();
    if (const auto news = file->follow()) std::fprintf(stderr, "halocart: %s\n", news->c_str());
    file->append(step, time, values);
  }

  /// A failure must not keep the checkpoint from being written, so the next call reports it.
  void flush() {
    try {
      if (file) file->flush();
    } catch (const std::exception& error) {
      failure = error.what();
    }
  }

  void close() {
    flush();
    const std::unique_ptr<detail::Log> log = std::move(file);
    if (failure) fail(*std::exchange(failure, std::nullopt));
    if (log) log->finish();
  }

  detail::GridState& grid;
  detail::Path path;
  Probes probes;
  std::vector<AnyField> fields;
  detail::ProbeColumns columns;
  bool overwrite;
  std::vector<double> values;
  std::int64_t last_step = -1;
  std::optional<std::int64_t> first_step;  ///< of the tries to open the file
  std::unique_ptr<detail::Log> file;
  std::optional<std::string> failure;
};

ProbeLog::ProbeLog(const std::filesystem::path& path, const Probes& probes, const FieldList& fields,
                   const ProbeLogOptions& options)
    : state_(std::make_unique<State>(path, probes, fields, options)) {}

ProbeLog::ProbeLog(ProbeLog&& other) noexcept = default;
ProbeLog& ProbeLog::operator=(ProbeLog&& other) noexcept = default;
ProbeLog::~ProbeLog() = default;

void ProbeLog::write(std::int64_t step, double time) {
  State& log = *state_;
  detail::require_same_call(log.grid.graph, "ProbeLog::write", detail::checksum_of(step, time));
  if (step < 0) fail("a probe log's step must be 0 or more, but is ", step);
  if (step <= log.last_step)
    fail("a probe log's steps must rise, but ", step, " follows ", log.last_step);
  const std::vector<Point>& points = log.probes.points();
  if (points.size() != log.columns.points.size())
    fail("the log's probes had ", log.columns.points.size(), " points, and now ", points.size());
  if (log.path.extension() == ".h5" &&
      detail::checksum_of(points) != detail::checksum_of(log.columns.points))
    fail("an HDF5 log stores each point once, so its probes cannot move; write a CSV file");
  log.probes.sample(log.fields, log.values);
  on_root(log.grid.graph, [&] { log.append(step, time); });
  log.last_step = step;
}

void ProbeLog::close() {
  on_root(state_->grid.graph, [&] { state_->close(); });
}

}  // namespace halocart
