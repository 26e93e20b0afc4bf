#include "base/plain_text.hpp"

#include <algorithm>
#include <cwchar>
#include <locale>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< 0 where they are no UTF-8

  /// XML has no room for the last two.
  [[nodiscard]] bool is_control() const {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0xfffe || code == 0xffff;
  }
};

Character first_character(std::string_view words) {
  if (static_cast<unsigned char>(words.front()) < 0x80)
    return {static_cast<char32_t>(words.front()), 1};
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* first = reinterpret_cast<const char8_t*>(words.data());
  const char8_t* next = first;
  std::mbstate_t state{};
  char32_t code = 0;
  char32_t* end = nullptr;
  std::use_facet<Utf8>(std::locale::classic())
      .in(state, first, first + words.size(), next, &code, &code + 1, end);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return {code, is_surrogate ? 0 : static_cast<std::size_t>(next - first)};
}

}  // namespace

std::optional<std::string> flaw_of_name(std::string_view name) {
  while (!name.empty()) {
    const Character character = first_character(name);
    if (character.bytes == 0) return "is not UTF-8; save its file with that encoding";
    if (character.is_control()) return "has a control character, such as a tab or a line end";
    name.remove_prefix(character.bytes);
  }
  return std::nullopt;
}

std::optional<std::string> flaw_of_probe_name(std::string_view name) {
  constexpr std::size_t longest = 255;
  if (name.size() > longest) return text("is longer than the limit of ", longest, " bytes");
  return flaw_of_name(name);
}

std::optional<std::string> flaw_of_component_names(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::optional<std::string> flaw = flaw_of_name(name);
    if (std::ranges::count(names, name) > 1) flaw = "is given twice";
    if (name.find('/') != std::string::npos) flaw = "has a slash, which HDF5 cannot hold";
    if (name.empty() || name.size() > max_component_name_bytes)
      flaw = text("must have 1 to ", max_component_name_bytes, " bytes");
    if (flaw) return text("has a component name '", printable(name), "' that ", *flaw);
  }
  return std::nullopt;
}

std::string printable(std::string_view words) {
  std::string shown;
  while (!words.empty()) {
    const Character character = first_character(words);
    if (character.bytes > 0 && (!character.is_control() || character.code == '\n')) {
      shown += words.substr(0, character.bytes);
      words.remove_prefix(character.bytes);
      continue;
    }
    constexpr std::string_view digits = "0123456789abcdef";
    const auto byte = static_cast<unsigned char>(words.front());
    shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    words.remove_prefix(1);
  }
  return shown;
}

}  // namespace halocart::detail
