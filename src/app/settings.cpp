#include "app/settings.hpp"

#include <limits>
#include <unordered_set>

#include <halocart/probe/point_sets.hpp>

#include "app/library.hpp"
#include "app/point_list.hpp"
#include "internal/basics.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"
#include "internal/machine.hpp"

namespace halocart::app::detail {
namespace {

/// Collects the probes, and refuses those that the grid or the log could not take.
class ProbeCollector {
 public:
  ProbeCollector(ProbeSettings& probes, const GridOptions& grid)
      : probes_(probes), axes_(make_axes(grid)) {}

  /// Returns what is wrong with it, if anything. Without a name it gets one from its number.
  std::optional<std::string> add(const Point& point, std::string name = "") {
    if (name.empty()) name = text("p", probes_.points.size());
    for (int axis = 0; axis < 3; ++axis) {
      if (axes_[axis].locate(point[axis])) continue;
      return text("has probe ", name, " at ", point, ", outside the domain, where ",
                  axis_names[axis], " runs from ", axes_[axis].lower(), " to ",
                  axes_[axis].upper());
    }
    if (!taken_.insert(name).second) return text("has a second probe named '", name, "'");
    probes_.points.push_back(point);
    probes_.names.push_back(std::move(name));
    return std::nullopt;
  }

 private:
  ProbeSettings& probes_;
  Axes axes_;
  std::unordered_set<std::string> taken_;
};

/// Adds up the lines' probes, and refuses too many before any is made.
Index count_probes(const std::vector<Table>& lines, Index others) {
  Index name_bytes = 0;
  for (const Table& line : lines) {
    const auto count = line.get<std::int64_t>("count");
    if (count < 1 || count > max_probes)
      line.refuse("count", text("must be 1 to ", max_probes, ", but is ", count));
    others += count;
    if (others > max_probes)
      line.refuse("count", text("makes more than the limit of ", max_probes, " probes"));
    const auto name = line.get<std::string>("name", "");
    if (const auto flaw = flaw_of_probe_name(name)) line.refuse("name", *flaw);
    name_bytes += count * std::ssize(name);
    if (name_bytes > max_point_list_bytes) {
      line.refuse("name", text("makes the probes' names take more than the limit of ",
                               bytes_text(max_point_list_bytes)));
    }
  }
  return others;
}

/// A stretched axis has ends of its own, which must not contradict those that are given beside it.
void require_same_ends(const Table& table, const GridOptions& options, int axis, double first,
                       double last) {
  for (const auto& [key, given, end] : {std::tuple("lower", options.lower[axis], first),
                                        std::tuple("upper", options.upper[axis], last)}) {
    if (!table.has(key) || !(std::abs(given - end) > 1e-6 * std::abs(last - first))) continue;
    table.refuse(
        axis_names[axis],
        text("runs from ", first, " to ", last, ", but grid.", key, " has ", given,
             " for that axis; it must give the coordinates themselves, so make the two agree"));
  }
}

void read_line(const Table& line, ProbeCollector& collector) {
  const auto count = line.get<std::int64_t>("count");
  const auto name = line.get<std::string>("name", "");
  Index n = 0;
  for (const Point& point : points_on_line(line.get<Point>("from"), line.get<Point>("to"), count)) {
    if (const auto problem = collector.add(point, name.empty() ? "" : text(name, n)))
      line.refuse(n == 0 ? "from" : "to", *problem);
    ++n;
  }
}

SnapshotOptions read_snapshot_options(const Table& table) {
  SnapshotOptions options;
  const Table slice = table.table("snapshot_slice");
  for (int axis = 0; axis < 3; ++axis) {
    auto& cut = *std::array{&options.slice.x, &options.slice.y, &options.slice.z}[axis];
    if (slice.has(axis_names[axis])) cut = slice.get<double>(axis_names[axis]);
  }
  if (table.has_list("snapshot_stride")) {
    options.stride = table.get<Index3>("snapshot_stride");
  } else {
    options.stride.fill(table.get<Index>("snapshot_stride", 1));
  }
  if (std::ranges::min(options.stride) < 1) table.refuse("snapshot_stride", "must be 1 or more");
  options.single_precision = table.choice("snapshot_precision", {"full", "single"}) == "single";

  options.hints = table.table("hints").entries();
  validate_hints(options.hints);
  return options;
}

}  // namespace

std::string share_file(MPI_Comm comm, const std::filesystem::path& path, Index limit) {
  std::string content;
  on_root(comm, [&] { content = read_file(path, limit); });
  broadcast(comm, content);
  return content;
}

GridSettings read_grid(const Table& table) {
  GridOptions options;
  options.cells = table.get<Index3>("cells");
  options.lower = table.get("lower", options.lower);
  options.upper = table.get("upper", options.upper);
  options.periodic = table.get("periodic", options.periodic);
  const auto ranks = table.get("ranks", Index3{});
  Point spacing{};
  bool stretched = false;
  for (int axis = 0; axis < 3; ++axis) {
    if (options.cells[axis] < 1)
      table.refuse("cells", text("must be 1 or more on each axis, but is ", options.cells));
    if (ranks[axis] < 0 || ranks[axis] > std::numeric_limits<int>::max()) {
      table.refuse("ranks",
                   text("must be a count of ranks for each axis, or 0 to choose, but is ", ranks));
    }
    options.ranks[axis] = static_cast<int>(ranks[axis]);
    spacing[axis] =
        (options.upper[axis] - options.lower[axis]) / static_cast<double>(options.cells[axis]);

    const char* name = axis_names[axis];
    Faces& faces = *std::array{&options.x, &options.y, &options.z}[axis];
    if (table.has_list(name)) {
      const auto list = table.get<std::vector<double>>(name);
      if (!list.empty()) require_same_ends(table, options, axis, list.front(), list.back());
      faces = list;
    } else if (table.has(name)) {
      const Formula formula = table.formula(name, {"s"});
      require_same_ends(table, options, axis, formula({0}), formula({1}));
      faces = [formula](double s) { return formula({s}); };
    }
    stretched = stretched || table.has(name);
  }
  table.refuse_unknown_keys();
  return {options, stretched ? std::nullopt : std::optional(spacing)};
}

void require_room_for(const Table& table, const Index3& cells, MPI_Comm comm) {
  // Less than any app needs: one float for each cell, and the faces of the axes on each rank.
  double count = 1;
  double faces = 0;
  for (const Index along : cells) {
    count *= static_cast<double>(along);
    faces += static_cast<double>(along);
  }
  const double needed = (fields_on_gpu() ? 0.5 : 4) * count + 32 * faces * size_of(comm);
  Communicator node;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.receive());
  double available = rank_in(node) == 0 ? static_cast<double>(available_memory()) : 0;
  MPI_Allreduce(MPI_IN_PLACE, &available, 1, MPI_DOUBLE, MPI_SUM, comm);
  if (needed <= available) return;
  table.refuse("cells",
               text("is ", size_text(cells), ", which needs more than ", bytes_text(needed),
                    " of memory; the limit is the ", bytes_text(available),
                    " that the job's nodes have left, so use fewer cells or more nodes"));
}

TimeSettings read_time(const Table& table, bool is_steady) {
  table.alternatives({"steps", "end"});
  TimeSettings time;
  if (table.has("steps")) time.steps = table.count("steps", 0);
  if (table.has("end")) time.end = table.get<double>("end");
  if (table.has("dt")) time.dt = table.positive("dt");
  if (table.has("wall_limit")) time.wall_limit = table.duration("wall_limit");
  if (time.wall_limit == 0) time.wall_limit.reset();
  time.tiling = table.get("tiling", time.tiling);
  time.check_every = table.count("check_every", time.check_every);
  time.finish_every = table.count("finish_every", time.finish_every);
  table.refuse_unknown_keys();
  if (is_steady) {
    time.steps = 0;
    time.end.reset();
  }
  time.is_steady = is_steady;
  if (time.steps && time.end) table.refuse("end", "and time.steps are both given; keep one");
  if (!time.steps && !time.end) table.refuse("steps", "or time.end is missing");
  if (time.end && *time.end < 0) table.refuse("end", text("must be 0 or more, but is ", *time.end));
  return time;
}

ProbeSettings read_probes(const Table& table, const GridOptions& grid, const TimeSettings& time,
                          Interpolation fallback, MPI_Comm comm) {
  ProbeSettings probes;
  probes.cadence = read_cadence(table, "", 1, time.end.value_or(0));
  static_cast<void>(table.has("fields"));
  probes.interpolation = table.interpolation("interpolation", fallback);
  probes.hdf5 = table.choice("format", {"csv", "hdf5"}) == "hdf5";

  table.alternatives({"points", "file"});
  const auto points = table.get<std::vector<Point>>("points", {});
  const Index in_config = count_probes(table.tables("lines"), std::ssize(points));
  const std::string file = table.has("file") ? table.path("file").string() : "";
  std::vector<ListedPoint> in_file;
  if (table.has("file"))
    in_file = parse_point_list(share_file(comm, file, max_point_list_bytes), file,
                               max_probes - in_config);

  ProbeCollector collector(probes, grid);
  for (const Point& point : points) {
    if (const auto problem = collector.add(point)) table.refuse("points", *problem);
  }
  for (const Table& line : table.tables("lines")) read_line(line, collector);
  for (ListedPoint& listed : in_file) {
    if (const auto problem = collector.add(listed.point, std::move(listed.name)))
      fail(file, ":", listed.line, ": it ", *problem);
  }
  table.refuse_unknown_keys();
  return probes;
}

OutputSettings read_output(const Table& table, const TimeSettings& time,
                           const std::string& app_name) {
  OutputSettings output;
  output.directory = table.get("directory", text("out/", app_name));
  if (output.directory.empty())
    table.refuse("directory", "is empty; the working directory is \".\"");
  if (*output.directory.begin() == "~")
    table.refuse("directory", "starts with ~, which only a shell expands; write the whole path");
  const double end = time.end.value_or(0);
  output.history_cadence = read_cadence(table, "history_", 100, end);
  output.checkpoint_cadence = read_cadence(table, "checkpoint_", 500, end);
  output.asynchronous = table.get("asynchronous", output.asynchronous);
  output.keep = table.count("keep", output.keep);
  if (table.has("checkpoint_seconds"))
    output.checkpoint_seconds = table.duration("checkpoint_seconds");
  output.snapshot_cadence = read_cadence(table, "snapshot_", 0, end);
  output.snapshots = read_snapshot_options(table);
  static_cast<void>(table.has("snapshot_fields"));
  table.refuse_unknown_keys();
  return output;
}

void choose_snapshot_fields(const Table& table, const Simulation& simulation,
                            OutputSettings& output) {
  output.snapshot_fields = choose_fields(table, "snapshot_fields", simulation);
  output.snapshots.only = output.snapshot_fields.names;
  if (output.snapshot_cadence) snapshot_content(output.snapshot_fields.fields, output.snapshots);
}

}  // namespace halocart::app::detail
