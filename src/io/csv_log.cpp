#include <charconv>
#include <fstream>

#include "base/text.hpp"
#include "io/appended_file.hpp"
#include "io/csv.hpp"
#include "io/log.hpp"

namespace halocart::detail {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// One line after the header, without its end.
struct Line {
  std::string content;
  std::optional<std::int64_t> step;  ///< none in a line that the user has added
  bool is_whole = false;             ///< a row that a kill cut short has no line end
  bool is_plain = false;             ///< it ends as halocart ends its lines
};

class CsvLog : public Log {
 public:
  CsvLog(Path path, const std::vector<std::string>& columns)
      : path_(std::move(path)), file_(path_) {
    for (const std::string& column : columns) header_.append(",").append(csv_cell(column));
  }

  [[nodiscard]] std::vector<Moment> existing_rows() const override {
    std::vector<Moment> rows;
    for_each_line([&](const Line& line) {
      if (!line.step || !line.is_whole) return;
      const std::string_view rest =
          std::string_view(line.content).substr(line.content.find(',') + 1);
      const std::optional<double> time = parse_number(std::string(rest.substr(0, rest.find(','))));
      rows.push_back({*line.step, time.value_or(std::nan(""))});
    });
    return rows;
  }

  void start_at(std::int64_t step) override {
    // The rows before a checkpoint were on disk whole, even if an editor has since cut the last
    // end.
    const auto stays = [&](const Line& line) {
      return line.step ? *line.step < step : line.is_whole && step > 0;
    };
    std::uintmax_t kept = header_.size() + 1;
    bool dropped = false;
    bool only_cut = true;
    const bool plain_header = for_each_line([&](const Line& line) {
      dropped = dropped || !stays(line);
      if (!stays(line)) return;
      only_cut = only_cut && line.is_plain && !dropped;
      kept += line.content.size() + 1;
    });
    if (plain_header && only_cut) {
      std::filesystem::resize_file(path_, kept);
    } else {
      replace_file(path_, [&](const Path& partial) {
        std::ofstream copy(partial, std::ios::binary);
        copy << header_ << '\n';
        for_each_line([&](const Line& line) {
          if (stays(line)) copy << line.content << '\n';
        });
        copy.close();
        if (!copy) fail_on("write", path_);
      });
    }
    file_.open();
  }

  void append(std::int64_t step, double time, std::span<const double> values) override {
    row_.clear();
    row_ += to_text(step);
    append_number(row_ += ',', time);
    for (const double value : values) append_number(row_ += ',', value);
    file_.append(row_ += '\n');
  }

  std::optional<std::string> follow() override {
    if (file_.is_in_place()) return std::nullopt;
    if (file_.open() == 0) file_.append(header_ + '\n');
    return text(quoted(path_),
                " was moved, removed or replaced; the rows from here on go to a file of that name");
  }

  void flush() override { file_.sync(); }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(quoted(path_), parts..., "; move it away, or choose another output directory");
  }

  /// Returns whether the file has the header just as halocart writes it.
  bool for_each_line(FunctionRef<void(const Line&)> visit) const {
    std::ifstream file(path_, std::ios::binary);
    Line line;
    const auto read_line = [&] {
      if (!std::getline(file, line.content)) return false;
      line.is_whole = !file.eof();
      line.is_plain = line.is_whole && !line.content.ends_with('\r');
      if (line.content.ends_with('\r')) line.content.pop_back();
      return true;
    };
    if (!read_line()) return false;
    const bool marked = line.content.starts_with(byte_order_mark);
    const std::string_view header = std::string_view(line.content).substr(marked ? 3 : 0);
    if (line.is_whole ? header != header_ : !header_.starts_with(header))
      refuse(" has other columns than this run would add, or was saved in another form");
    const bool plain_header = line.is_plain && !marked;

    std::int64_t previous = -1;
    for (Index number = 2; read_line(); ++number) {
      line.step = step_of(line, number);
      if (line.step && *line.step <= previous) {
        refuse(" has step ", *line.step, " after step ", previous, " in line ", number,
               ", so its rows have been sorted or edited");
      }
      previous = line.step.value_or(previous);
      visit(line);
    }
    return plain_header;
  }

  [[nodiscard]] std::optional<std::int64_t> step_of(const Line& line, Index number) const {
    const std::string& row = line.content;
    const std::size_t start = row.find_first_not_of(" \t\"");
    if (start == std::string::npos || row[start] < '0' || row[start] > '9') return std::nullopt;
    std::int64_t step = 0;
    const auto [stop, error] = std::from_chars(row.data(), row.data() + row.size(), step);
    if (error == std::errc() && *stop == ',') return step;
    if (!line.is_whole && *stop == '\0') return std::nullopt;
    refuse(" has the step '", row.substr(0, std::min<std::size_t>(row.find(','), 40)), "' in line ",
           number, ", which is no plain whole number, so another program has saved it");
  }

  Path path_;
  AppendedFile file_;
  std::string header_ = "step,time";
  std::string row_;
};

}  // namespace

std::unique_ptr<Log> csv_log(const Path& path, const std::vector<std::string>& columns) {
  return std::make_unique<CsvLog>(path, columns);
}

}  // namespace halocart::detail
