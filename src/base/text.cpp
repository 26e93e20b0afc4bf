#include "base/text.hpp"

#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

namespace halocart::detail {

std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

std::string to_text(const Box& box) { return text(box.lower, " up to ", box.upper); }

std::string bytes_text(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return text(std::round(bytes * 10) / 10, " ", units[unit]);
}

// libc++ has no from_chars for doubles before version 20, and strtod follows the user's locale.
std::optional<double> parse_number(const std::string& words) {
  // Some libraries' streams take hexadecimal numbers, "inf" and "nan" too.
  if (words.find_first_not_of("0123456789+-.eE") != std::string::npos) return std::nullopt;
  // Making a stream costs more than reading a number, and a point list has millions.
  thread_local std::istringstream stream = [] {
    std::istringstream made;
    made.imbue(std::locale::classic());
    return made;
  }();
  stream.clear();
  stream.str(words);
  double number = 0;
  stream >> number;
  if (stream.fail() || !stream.eof()) return std::nullopt;
  return number;
}

}  // namespace halocart::detail
