// Draws a history or a probe log against time.

#include <algorithm>
#include <fstream>

#include "app/csv_lines.hpp"
#include "tool/chart.hpp"
#include "tool/plots.hpp"

namespace halocart::tool {
namespace {

/// Makes a curve of each column that the command line names, or without names of all.
class Columns {
 public:
  explicit Columns(const PlotRequest& request)
      : request_(request),
        unmatched_(request.names),
        chart_{.title = request.file, .across = "time"} {}

  /// Returns whether the column is chosen. A history has no probes.
  bool offer(const std::string& series, const std::string& probe) {
    constexpr std::size_t most_listed = 20;
    for (const std::string& name : {series, probe}) {
      if (!name.empty() && known_.size() < most_listed && std::ranges::count(known_, name) == 0)
        known_.push_back(name);
    }
    const auto matches = [&](const std::string& name) {
      return name == series || series.starts_with(name + ".") || series.starts_with(name + "[") ||
             (!probe.empty() && name == probe) || text(".", series).ends_with(text(".", name)) ||
             text(".", series, ":", probe).ends_with(text(".", name));
    };
    if (!request_.names.empty() && std::ranges::none_of(request_.names, matches)) return false;
    std::erase_if(unmatched_, matches);
    chart_.add_curve(series, probe);
    return true;
  }

  [[nodiscard]] const Chart& chart() const {
    if (known_.empty())
      fail(quoted(Path(request_.file)), " has no column beside the step and the time");
    if (unmatched_.empty()) return chart_;
    fail(quoted(Path(request_.file)), " has no '", unmatched_.front(), "'; it has ",
         quoted_list(known_));
  }

 private:
  const PlotRequest& request_;
  std::vector<std::string> unmatched_;
  std::vector<std::string> known_;
  Chart chart_;
};

/// Calls `visit(cells, line number)` for the header, and then for each row, until that returns
/// false.
void for_each_row(const Path& path,
                  FunctionRef<bool(const std::vector<std::string>&, Index)> visit) {
  require_readable(path);
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> cells;
  app::detail::CsvLines parser(',', [&](std::string_view cell) { cells.emplace_back(cell); });
  std::string line;
  for (Index number = 1; std::getline(file, line); ++number, cells.clear()) {
    if (number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    // As a restart does, it passes over the user's notes, and a row that is still being written.
    const std::size_t start = line.find_first_not_of(" \t\"");
    if (number > 1 &&
        (file.eof() || start == std::string::npos || line[start] < '0' || line[start] > '9'))
      continue;
    line += '\n';
    if (!parser.take(line) || !parser.has_ended_row()) cells.clear();
    if (!visit(cells, number)) return;
  }
}

void plot_csv(const PlotRequest& request) {
  const Path path = request.file;
  std::vector<std::string> header;
  for_each_row(path, [&](const std::vector<std::string>& cells, Index /*line*/) {
    header = cells;
    return false;
  });
  if (header.size() < 2 || header[0] != "step" || header[1] != "time")
    fail(quoted(path), " does not start with step,time, so it is no log as an app writes it");
  Columns columns(request);
  std::vector<std::size_t> chosen;
  for (std::size_t n = 2; n < header.size(); ++n) {
    const std::size_t colon = header[n].find(':');
    if (columns.offer(header[n].substr(0, colon),
                      colon == std::string::npos ? "" : header[n].substr(colon + 1)))
      chosen.push_back(n);
  }
  save_chart(columns.chart(), request, [&](ChartPoint add) {
    for_each_row(path, [&](const std::vector<std::string>& cells, Index line) {
      if (line == 1) return true;
      if (cells.size() != header.size())
        fail(request.file, ":", line, ": it has ", cells.size(), " cells, but the header has ",
             header.size());
      const auto number_at = [&](std::size_t n) {
        if (cells[n] == "nan" || cells[n] == "inf" || cells[n] == "-inf") return std::nan("");
        if (const std::optional<double> number = number_in(cells[n])) return *number;
        fail(request.file, ":", line, ": '", cells[n].substr(0, 40), "' is no number");
      };
      const double time = number_at(1);
      for (std::size_t curve = 0; curve < chosen.size(); ++curve)
        add(curve, time, number_at(chosen[curve]));
      return true;
    });
  });
}

void plot_hdf5(const PlotRequest& request) {
  if (request.verify) verify_probe_log(request.file);
  const StoredProbeLog log(request.file);
  Columns columns(request);
  std::vector<std::pair<std::string, std::size_t>> chosen;
  for (const std::string& series : log.series()) {
    for (std::size_t probe = 0; probe < log.names().size(); ++probe) {
      if (columns.offer(series, log.names()[probe])) chosen.emplace_back(series, probe);
    }
  }
  save_chart(columns.chart(), request, [&](ChartPoint add) {
    for (std::size_t curve = 0; curve < chosen.size(); ++curve) {
      const std::vector<double> values = log.values(chosen[curve].first, chosen[curve].second);
      for (std::size_t n = 0; n < values.size(); ++n) add(curve, log.times()[n], values[n]);
    }
  });
}

}  // namespace

void plot_log(const PlotRequest& request, bool is_csv) {
  is_csv ? plot_csv(request) : plot_hdf5(request);
}

}  // namespace halocart::tool
