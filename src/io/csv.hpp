#pragma once

// The cells of the CSV that halocart writes.

#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace halocart::detail {

inline std::string csv_cell(const std::string& name) {
  // A spreadsheet would run a cell that starts like a formula, and may take a semicolon for its
  // end.
  const std::size_t start = name.find_first_not_of(" \t");
  std::string cell =
      start != std::string::npos && name.find_first_of("=+-@") == start ? "'" + name : name;
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string escaped = "\"";
  for (const char letter : cell) escaped.append(letter == '"' ? 2 : 1, letter);
  return escaped + '"';
}

/// With the digits to give the same double back, and without allocating.
inline void append_number(std::string& row, double value) {
  if (std::isnan(value)) value = std::abs(value);  // the sign of a NaN may depend on the split
  std::array<char, 32> digits{};
  row.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

}  // namespace halocart::detail
