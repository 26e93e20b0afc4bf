#pragma once

// The cells of the CSV that halocart writes.

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/value_info.hpp"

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

/// "u", "u[1]" or "u.re", for each number that a field has at a point.
inline std::vector<std::string> series_of(const std::string& field, ValueType type,
                                          int components) {
  std::vector<std::string> series;
  for (int c = 0; c < components; ++c) {
    const std::string name = components == 1 ? field : text(field, "[", c, "]");
    if (info(type).scalars == 1) {
      series.push_back(name);
    } else {
      series.insert(series.end(), {name + ".re", name + ".im"});
    }
  }
  return series;
}

}  // namespace halocart::detail
