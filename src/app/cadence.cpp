#include "app/cadence.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "app/library.hpp"

namespace halocart::app::detail {
namespace {

bool is_fraction(const Table& table, const std::string& key) {
  try {
    const auto number = table.get<double>(key);
    return number != std::floor(number);
  } catch (const Error&) {
    return false;  // `count` says what is wrong with it
  }
}

}  // namespace

Cadence read_cadence(const Table& table, const std::string& prefix, std::int64_t fallback,
                     double end) {
  const std::string every = prefix + "every";
  const std::string key = prefix + "interval";
  table.alternatives({every, key});
  const bool has_every = table.has(every);
  if (has_every && is_fraction(table, every))
    table.refuse(every, text("counts steps, so it must be a whole number; for a time, use ", key));
  if (!table.has(key)) return {.every = table.count(every, fallback)};
  if (has_every) table.refuse(key, text("and ", every, " are both given; keep one"));
  const auto interval = table.get<double>(key);
  if (interval < 0) table.refuse(key, text("must be 0 or more, but is ", interval));
  if (interval > 0 && end / interval > most_outputs)
    table.refuse(key, text("is ", interval, ", which makes more than the limit of ", most_outputs,
                           " outputs"));
  return {.interval = interval};
}

bool Landmarks::coincide(double a, double b) {
  return std::abs(a - b) <= 1e-12 * std::min(std::abs(a), std::abs(b));
}

double Landmarks::at(double number) const {
  // 3 * 0.1 is not 0.3, but it is to 15 digits.
  const double time = number * interval_;
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), time,
                                  std::chars_format::general, 15)
                        .ptr;
  return parse_number(std::string(digits.data(), end - digits.data())).value_or(time);
}

double Landmarks::after(double time) const {
  const double nearest = std::round(time / interval_);
  const double landmark = at(nearest);
  return landmark > time && !coincide(landmark, time) ? landmark : at(nearest + 1);
}

bool Landmarks::include(double time) const {
  return coincide(at(std::round(time / interval_)), time);
}

}  // namespace halocart::app::detail
