#include <charconv>
#include <fstream>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "io/csv.hpp"
#include "io/log.hpp"

namespace halocart::detail {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;
/// So that a slow run can be watched.
constexpr double buffer_seconds = 2;

class CsvLog : public Log {
 public:
  CsvLog(Path path, const std::vector<std::string>& columns) : path_(std::move(path)) {
    for (const std::string& column : columns) header_.append(",").append(csv_cell(column));
    header_ += '\n';
  }

  [[nodiscard]] std::vector<std::int64_t> existing_steps() const override {
    std::ifstream file(path_, std::ios::binary);
    if (!header_.starts_with(start_of(file))) {
      fail(quoted(path_),
           " has other columns than this run would add; move it away, or choose another output "
           "directory");
    }
    std::vector<std::int64_t> steps;
    for_each_row(file, [&](std::int64_t step, std::uintmax_t) { steps.push_back(step); });
    return steps;
  }

  void start_at(std::int64_t step) override {
    std::ifstream file(path_, std::ios::binary);
    std::uintmax_t kept = 0;
    if (step > 0 && start_of(file) == header_) {
      kept = header_.size();
      bool before = true;
      for_each_row(file, [&](std::int64_t found, std::uintmax_t end) {
        before = before && found < step;
        if (before) kept = end;
      });
    }
    if (kept == 0) waiting_ = header_;
    if (file.is_open()) std::filesystem::resize_file(path_, kept);
    write_waiting();
  }

  void append(std::int64_t step, double time, std::span<const double> values) override {
    waiting_ += to_text(step);
    add_cell(time);
    for (const double value : values) add_cell(value);
    waiting_ += '\n';
    if (waiting_.size() > buffer_bytes || clock_seconds() > written_at_ + buffer_seconds) {
      write_waiting();
    }
  }

  void flush() override {
    write_waiting();
    sync_to_disk(path_);
  }

 private:
  /// Calls `visit` with the step of each row after the header, and the place where it ends. A row
  /// that a kill cut short has no line end, and a line that the user added has no step.
  void for_each_row(std::ifstream& file,
                    FunctionRef<void(std::int64_t, std::uintmax_t)> visit) const {
    std::uintmax_t end = header_.size();
    for (std::string row; std::getline(file, row) && !file.eof();) {
      end += row.size() + 1;
      std::int64_t step = 0;
      const auto [stop, error] = std::from_chars(row.data(), row.data() + row.size(), step);
      if (error == std::errc() && *stop == ',') visit(step, end);
    }
  }

  /// As many bytes as the header has, or all that there are.
  std::string start_of(std::ifstream& file) const {
    std::string start(header_.size(), '\0');
    start.resize(file.read(start.data(), std::ssize(start)).gcount());
    return start;
  }

  void add_cell(double value) {
    waiting_ += ',';
    append_number(waiting_, value);
  }

  void write_waiting() {
    std::ofstream file(path_, std::ios::binary | std::ios::app);
    file << waiting_;
    file.close();
    if (!file) fail_on("write", path_);
    waiting_.clear();
    written_at_ = clock_seconds();
  }

  Path path_;
  std::string header_ = "step,time";
  std::string waiting_;
  double written_at_ = 0;
};

}  // namespace

std::unique_ptr<Log> csv_log(const Path& path, const std::vector<std::string>& columns) {
  return std::make_unique<CsvLog>(path, columns);
}

}  // namespace halocart::detail
