#pragma once

// libcsv, one line at a time, so that messages can name the line.

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <csv.h>

namespace halocart::app::detail {

/// Takes the first line off `text`, with its end: \n, \r\n or \r.
inline std::string_view take_line(std::string_view& text) {
  const auto is_end = [](char letter) { return letter == '\r' || letter == '\n'; };
  std::size_t size =
      std::min<std::size_t>(std::ranges::find_if(text, is_end) - text.begin(), text.size() - 1) + 1;
  if (text.substr(size - 1).starts_with("\r\n")) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

class CsvLines {
 public:
  /// With a blank as the separator, a tab counts as one too. `add_cell` must not throw, since no
  /// exception may pass through libcsv.
  CsvLines(char separator, std::function<void(std::string_view)> add_cell)
      : separator_(separator), add_cell_(std::move(add_cell)) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1U << 16U);
  }
  CsvLines(const CsvLines&) = delete;
  CsvLines& operator=(const CsvLines&) = delete;
  ~CsvLines() { csv_free(&parser_); }

  // Both return false where a quotation mark is misplaced.
  bool take(std::string_view line) {
    if (separator_ == ' ') {
      std::ranges::replace(copy_ = line, '\t', ' ');
      line = copy_;
    }
    return csv_parse(&parser_, line.data(), line.size(), end_cell, end_row, this) == line.size();
  }
  bool finish() { return csv_fini(&parser_, end_cell, end_row, this) == 0; }

  /// Whether a row has ended since the last call.
  bool has_ended_row() { return std::exchange(ended_, false); }
  /// At least the size of the longest cell so far.
  std::size_t open_bytes() { return csv_get_buffer_size(&parser_); }

 private:
  static void end_cell(void* cell, std::size_t size, void* self) {
    static_cast<CsvLines*>(self)->add_cell_({static_cast<const char*>(cell), size});
  }
  static void end_row(int /*terminator*/, void* self) {
    static_cast<CsvLines*>(self)->ended_ = true;
  }

  char separator_;
  std::function<void(std::string_view)> add_cell_;
  csv_parser parser_{};
  std::string copy_;
  bool ended_ = false;
};

}  // namespace halocart::app::detail
