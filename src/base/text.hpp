#pragma once

// Text for messages, and numbers from text. It does not depend on the locale.

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocart/base/box.hpp>
#include <halocart/base/error.hpp>

namespace halocart::detail {

inline constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};

/// As in "x_lower", for wall number `2 * axis + side`.
inline std::string wall_name(int wall) {
  return std::string(axis_names[wall / 2]) + (wall % 2 == 0 ? "_lower" : "_upper");
}

inline std::string to_text(std::string_view words) { return std::string(words); }
template <std::integral T>
std::string to_text(T number) {
  return std::to_string(number);
}
/// The fewest digits that give the same double back.
std::string to_text(double number);
std::string to_text(const Box& box);

template <class T>
std::string to_text(const std::array<T, 3>& values) {
  std::string joined(1, '(');
  for (int axis = 0; axis < 3; ++axis)
    joined.append(to_text(values[axis])).append(axis < 2 ? ", " : ")");
  return joined;
}

/// As in "4 x 2 x 1".
template <class T>
std::string size_text(const std::array<T, 3>& counts) {
  return to_text(counts[0])
      .append(" x ")
      .append(to_text(counts[1]))
      .append(" x ")
      .append(to_text(counts[2]));
}

/// As in "'a', 'b', 'c'".
inline std::string quoted_list(const std::vector<std::string>& names) {
  std::string joined;
  for (const std::string& name : names)
    joined.append(joined.empty() ? "'" : ", '").append(name).append("'");
  return joined;
}

/// As in "1.5 GiB".
std::string bytes_text(double bytes);

/// The finite number that all of `words` spell, as in -1.5 or 2e-3, or else nothing.
std::optional<double> parse_number(const std::string& words);

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  ((joined += to_text(parts)), ...);
  return joined;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

}  // namespace halocart::detail
