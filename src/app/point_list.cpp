#include "app/point_list.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "app/csv_lines.hpp"
#include "app/library.hpp"
#include "internal/basics.hpp"

namespace halocart::app::detail {
namespace {

constexpr std::size_t longest_line = std::size_t{4} << 20U;
constexpr Index most_lines_above_header = 1000;
constexpr std::array<const char*, 4> column_names{"x", "y", "z", "name"};
constexpr std::size_t no_column = std::string::npos;

template <class... Parts>
[[noreturn]] void refuse_line(const std::string& file, Index line, const Parts&... parts) {
  fail(file, ":", line, ": ", parts...);
}

/// One quick pass, before anything is stored.
void require_modest_size(std::string_view csv, const std::string& file, Index room) {
  Index line = 1;
  Index with_numbers = 0;
  std::size_t start = 0;
  int digits = 0;
  for (std::size_t at = 0; at < csv.size(); ++at) {
    const char letter = csv[at];
    if (letter == '\r' || letter == '\n') {
      line += letter == '\n' || at + 1 == csv.size() || csv[at + 1] != '\n' ? 1 : 0;
      start = at;
      digits = 0;
    } else if (at - start > longest_line) {
      refuse_line(file, line, "it is longer than the limit of ", bytes_text(longest_line));
    } else if (letter >= '0' && letter <= '9' && ++digits == 3 && ++with_numbers > room) {
      refuse_line(file, line, "there are more than the limit of ", max_probes, " probes");
    }
  }
}

struct Header {
  char separator = ',';
  std::size_t cells = 0;
  std::array<std::size_t, 4> columns{no_column, no_column, no_column, no_column};
};

/// Without letter case, numpy's mark for a comment, or a unit as in "x (m)".
std::string column_name(std::string cell) {
  cell.erase(0, cell.find_first_not_of("#% "));
  cell.erase(std::min(cell.find_first_of("(["), cell.size()));
  cell.erase(cell.find_last_not_of(' ') + 1);
  std::ranges::transform(cell, cell.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  return cell;
}

/// Nothing unless the line names x, y and z.
std::optional<Header> header_in(std::string_view line, const std::string& file, Index number) {
  for (const char separator : {',', ';', '\t', ' '}) {
    Header header{separator};
    const char* twice = nullptr;
    CsvLines lines(separator, [&](std::string_view cell) {
      const std::string name = column_name(std::string(cell.substr(0, 100)));
      if (separator == ' ' && name.empty()) return;
      for (std::size_t n = 0; n < column_names.size(); ++n) {
        if (name == column_names[n] && std::exchange(header.columns[n], header.cells) != no_column)
          twice = column_names[n];
      }
      ++header.cells;
    });
    if (!lines.take(line) || !lines.finish() ||
        std::ranges::count(std::span(header.columns).first(3), no_column) > 0)
      continue;
    if (twice != nullptr) refuse_line(file, number, "the header has the column ", twice, " twice");
    return header;
  }
  return std::nullopt;
}

bool holds_only_numbers(std::string_view line) {
  return line.find_first_not_of("0123456789+-.eEdD,; \t\r\n") == std::string_view::npos &&
         line.find_first_of(",; \t", line.find_first_of("0123456789")) != std::string_view::npos;
}

/// Takes the lines up to the header off `csv`, and counts them in `line`.
Header take_header(std::string_view& csv, const std::string& file, Index& line) {
  constexpr const char* advice =
      "a row that names the columns x, y, z and optionally name, between commas, semicolons, tabs "
      "or blanks";
  for (const std::size_t size = csv.size(); !csv.empty();) {
    const std::string_view next = take_line(csv);
    if (const std::optional<Header> header = header_in(next, file, ++line)) return *header;
    if (holds_only_numbers(next))
      refuse_line(file, line, "these numbers need a header above them: ", advice);
    if (line == most_lines_above_header || size - csv.size() > longest_line) break;
  }
  fail(file, " has no points, since its first ", line, " lines lack the header: ", advice);
}

class PointReader {
 public:
  PointReader(const std::string& file, const Header& header) : file_(file), header_(header) {}

  void add_cell(std::string_view cell) {
    if (header_.separator == ' ' && cell.empty()) return;
    if (count_ == 0) is_marked_ = cell.starts_with('#');
    for (std::size_t n = 0; n < cells_.size(); ++n) {
      if (header_.columns[n] == count_) cells_[n] = cell;
    }
    ++count_;
    if (!cell.empty()) filled_ = count_;
  }

  void end_row(Index line) {
    line_ = line;
    // A name may start with # too.
    const bool is_comment = is_marked_ && !number_in(cells_[0]) && !number_in(cells_[1]);
    if (filled_ > 0 && !is_comment && !(std::exchange(is_first_, false) && holds_units()))
      add_point();
    cells_ = {};
    count_ = filled_ = 0;
  }

  std::vector<ListedPoint> points;

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    refuse_line(file_, line_, parts...);
  }

  /// With Fortran's D for the exponent too.
  static std::optional<double> number_in(std::string cell) {
    std::ranges::replace_if(cell, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    std::ranges::replace(cell, ',', '.');
    return parse_number(cell);
  }

  [[nodiscard]] bool holds_units() const {
    const auto is_unit = [](const std::string& cell) {
      constexpr std::array missing{"nan", "inf", "na", "n/a", "null", "none"};
      return !cell.empty() && cell.find_first_of("0123456789") == std::string::npos &&
             std::ranges::find(missing, column_name(cell)) == missing.end();
    };
    if (!std::ranges::all_of(std::span(cells_).first(3), is_unit)) return false;
    if (cells_[0] == cells_[1] && cells_[1] == cells_[2]) return true;
    refuse(
        "it seems to give units, and other ones for x, y and z; halocart converts none, so use "
        "those of the grid, and remove this row");
  }

  void add_point() {
    if (filled_ > header_.cells) {
      refuse("it has ", filled_, " cells, but the header has ", header_.cells,
             header_.separator == ',' ? "; decimal commas need semicolons between the cells" : "");
    }
    if (count_ == 1)
      refuse("it has one cell, so it does not separate its columns as the header does");
    if (header_.separator == ' ' && count_ < header_.cells &&
        header_.columns[3] + 1 != header_.cells)
      refuse("it has ", count_, " cells between blanks, but the header has ", header_.cells);
    ListedPoint listed{{number(0), number(1), number(2)}, std::move(cells_[3]), line_};
    if (const std::optional<std::string> flaw = flaw_of_probe_name(listed.name))
      refuse("the name ", *flaw);
    points.push_back(std::move(listed));
  }

  double number(int axis) {
    const std::string& cell = cells_[axis];
    const char* column = column_names[axis];
    if (cell.empty()) refuse(column, " is empty");
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    const std::size_t mark = cell.find_first_of(".,");
    if (header_.separator == ';' && mark != std::string::npos) {
      if (decimal_mark_.value_or(cell[mark]) != cell[mark]) {
        refuse(column, " is '", cell.substr(0, 40), "', but earlier numbers have '",
               std::string(1, *decimal_mark_),
               "' in them; use one decimal mark, and none for thousands");
      }
      decimal_mark_ = cell[mark];
    }
    const bool has_stray_comma = header_.separator != ';' && cell.find(',') != std::string::npos;
    const std::optional<double> value = has_stray_comma ? std::nullopt : number_in(cell);
    if (!value) {
      refuse(column, " is '", cell.substr(0, 40),
             "', which is no plain finite number such as -1.5 or 2e-3",
             has_stray_comma ? "; decimal commas need semicolons between the cells" : "");
    }
    return *value;
  }

  const std::string& file_;
  Header header_;
  Index line_ = 1;
  std::optional<char> decimal_mark_;
  bool is_first_ = true;
  // Of the present row:
  std::array<std::string, 4> cells_;
  std::size_t count_ = 0;
  std::size_t filled_ = 0;  ///< the cells up to the last that is not empty
  bool is_marked_ = false;
};

}  // namespace

std::vector<ListedPoint> parse_point_list(std::string_view csv, const std::string& file,
                                          Index room) {
  if (csv.find('\0') != std::string_view::npos)
    fail(file, " is not UTF-8 text, or has a control character; save it as CSV in UTF-8");
  if (csv.starts_with("\xef\xbb\xbf")) csv.remove_prefix(3);
  Index line = 0;
  require_modest_size(csv, file, room);
  const Header header = take_header(csv, file, line);

  PointReader reader(file, header);
  CsvLines lines(header.separator, [&](std::string_view cell) { reader.add_cell(cell); });
  const auto end_rows = [&](bool parsed) {
    if (!parsed || lines.open_bytes() > longest_line)
      refuse_line(file, line, "a quotation mark is misplaced, or never closed");
    if (lines.has_ended_row()) reader.end_row(line);
  };
  while (!csv.empty()) {
    ++line;
    end_rows(lines.take(take_line(csv)));
  }
  end_rows(lines.finish());
  if (reader.points.empty())
    fail(file, " has no points; it needs a row for each, below the header");
  return std::move(reader.points);
}

}  // namespace halocart::app::detail
