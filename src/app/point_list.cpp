#include "app/point_list.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <csv.h>

#include "app/library.hpp"

namespace halocart::app::detail {
namespace {

using Cells = std::vector<std::string>;

bool is_empty(const std::string& cell) { return cell.empty(); }

class PointReader {
 public:
  PointReader(const std::string& file, char separator) : file_(file), separator_(separator) {}

  void read_row(const Cells& cells, Index line) {
    line_ = line;
    if (std::ranges::all_of(cells, is_empty)) return;
    if (header_.empty()) return read_header(cells);
    if (cells.size() > header_.size() &&
        !std::all_of(cells.begin() + std::ssize(header_), cells.end(), is_empty)) {
      refuse("it has ", cells.size(), " cells, but the header has ", header_.size(),
             separator_ == ',' ? "; decimal commas need semicolons between the cells" : "");
    }
    ListedPoint& listed = points.emplace_back();
    listed.line = line;
    for (int axis = 0; axis < 3; ++axis)
      listed.point[axis] = number(cell(cells, axis_names[axis]), axis_names[axis]);
    listed.name = cell(cells, "name");
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(file_, ":", line_, ": ", parts...);
  }

  std::vector<ListedPoint> points;

 private:
  void read_header(const Cells& cells) {
    for (std::string name : cells) {
      name.erase(0, name.find_first_not_of("# "));  // numpy marks its header as a comment
      std::ranges::transform(name, name.begin(), [](unsigned char letter) {
        return static_cast<char>(std::tolower(letter));
      });
      header_.push_back(name);
    }
    for (const std::string name : {"x", "y", "z", "name"}) {
      const auto count = std::ranges::count(header_, name);
      if (count > 1) refuse("the header has the column ", name, " twice");
      if (count == 0 && name != "name") {
        refuse(
            "the first row must name the columns x, y, z and optionally name, between commas, "
            "semicolons or tabs, but has no ",
            name);
      }
    }
  }

  [[nodiscard]] std::string cell(const Cells& cells, const char* column) const {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
    return place < std::min(cells.size(), header_.size()) ? cells[place] : "";
  }

  double number(const std::string& cell, const char* column) {
    if (cell.empty()) refuse(column, " is empty");
    std::string digits = cell;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    if (const std::size_t mark = digits.find_first_of(".,");
        separator_ == ';' && mark != std::string::npos) {
      if (decimal_mark_.value_or(digits[mark]) != digits[mark]) {
        refuse(column, " is '", cell, "', but earlier numbers have '",
               std::string(1, *decimal_mark_),
               "' in them; use one decimal mark, and none for thousands");
      }
      decimal_mark_ = std::exchange(digits[mark], '.');
    }
    const std::optional<double> value = parse_number(digits);
    if (!value) {
      refuse(column, " is '", cell.substr(0, 40),
             "', which is no plain finite number such as -1.5 or 2e-3");
    }
    return *value;
  }

  const std::string& file_;
  char separator_;
  Index line_ = 1;
  Cells header_;
  std::optional<char> decimal_mark_;
};

/// libcsv's callbacks collect rows here, since no exception may pass through it.
struct Rows {
  Cells open;
  std::vector<Cells> whole;

  static void end_cell(void* cell, std::size_t size, void* rows) {
    static_cast<Rows*>(rows)->open.push_back(
        size == 0 ? std::string() : std::string(static_cast<const char*>(cell), size));
  }
  static void end_row(int /*terminator*/, void* rows) {
    auto& self = *static_cast<Rows*>(rows);
    self.whole.push_back(std::exchange(self.open, {}));
  }
};

}  // namespace

std::vector<ListedPoint> parse_point_list(std::string_view csv, const std::string& file) {
  if (csv.find('\0') != std::string_view::npos)
    fail(file, " is not UTF-8 text; save it as CSV in UTF-8");
  if (csv.starts_with("\xef\xbb\xbf")) csv.remove_prefix(3);
  const std::size_t first_separator = csv.find_first_of(",;\t", csv.find_first_not_of(" \t\r\n"));
  const char separator = first_separator == std::string_view::npos ? ',' : csv[first_separator];

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  PointReader reader(file, separator);
  Rows rows;
  Index line = 0;
  const auto take_rows = [&](bool parsed) {
    if (!parsed) fail(file, ":", line, ": a quotation mark is misplaced, or never closed");
    for (const Cells& cells : std::exchange(rows.whole, {})) reader.read_row(cells, line);
  };
  // One line at a time, so that messages can name it.
  while (!csv.empty()) {
    ++line;
    std::size_t size = std::min(csv.find_first_of("\r\n"), csv.size() - 1) + 1;
    if (csv.substr(size - 1).starts_with("\r\n")) ++size;
    take_rows(csv_parse(&parser, csv.data(), size, Rows::end_cell, Rows::end_row, &rows) == size);
    csv.remove_prefix(size);
  }
  take_rows(csv_fini(&parser, Rows::end_cell, Rows::end_row, &rows) == 0);
  if (reader.points.empty())
    fail(file, " has no points; it needs the header x,y,z and a row for each");
  return std::move(reader.points);
}

}  // namespace halocart::app::detail
