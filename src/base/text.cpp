#include "base/text.hpp"

#include <charconv>
#include <cmath>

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

}  // namespace halocart::detail
