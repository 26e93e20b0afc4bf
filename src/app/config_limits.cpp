#include "app/config_limits.hpp"

#include <algorithm>

#include "app/library.hpp"

namespace halocart::app::detail {
namespace {

constexpr int most_key_parts = 16;
constexpr Index most_tables = 50'000;

/// The place after the quoted text that starts at `at`.
std::size_t end_of_text(std::string_view config, std::size_t at) {
  const char quote = config[at];
  const std::string three(3, quote);
  const bool has_lines = config.substr(at).starts_with(three);
  for (at += has_lines ? 3 : 1; at < config.size(); ++at) {
    if (quote == '"' && config[at] == '\\') {
      ++at;
    } else if (!has_lines && (config[at] == quote || config[at] == '\n')) {
      return at + 1;
    } else if (has_lines && config.substr(at).starts_with(three)) {
      return std::min(config.find_first_not_of(quote, at), config.size());
    }
  }
  return config.size();
}

}  // namespace

void require_modest_tables(std::string_view config, FunctionRef<std::string(Index)> place) {
  int dots = 0;  // in the present key or value
  Index tables = 0;
  Index brackets = 0;
  bool in_value = false;
  for (std::size_t at = 0; at < config.size();) {
    const char letter = config[at];
    if (letter == '"' || letter == '\'') {
      at = end_of_text(config, at);
      continue;
    }
    if (letter == '#') {
      at = config.find('\n', at);
      continue;
    }
    if (letter == '.') ++dots;
    if (letter == '[') ++brackets;
    if (letter == ']') --brackets;
    if (letter == '=') tables += dots;
    if (letter == ']' && !in_value && config[at - std::min<std::size_t>(at, 1)] != ']')
      tables += dots + 1;
    if (letter == '=' || (letter == '\n' && brackets == 0)) in_value = letter == '=';
    if (dots >= most_key_parts || tables > most_tables) {
      fail(place(1 + std::ranges::count(config.substr(0, at), '\n')), ": ",
           tables > most_tables ? text("there are more than the limit of ", most_tables,
                                       " tables in headers and dotted keys")
                                : text("a key or value has more than the limit of ", most_key_parts,
                                       " parts between dots"));
    }
    if (std::string_view("=,[]{}\n").find(letter) != std::string_view::npos) dots = 0;
    ++at;
  }
}

}  // namespace halocart::app::detail
