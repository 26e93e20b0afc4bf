#include "app/syntax_hints.hpp"

#include <array>
#include <regex>

#include "app/library.hpp"

namespace halocart::app::detail {

std::string explain_syntax(std::string_view config, std::size_t line, std::string_view complaint) {
  if (complaint.find("utf-8") != std::string_view::npos)
    return "the file is not UTF-8; save it with that encoding";
  for (; line > 1; --line) config.remove_prefix(config.find('\n') + 1);
  const std::string shown(config.substr(0, config.find_first_of("\r\n")));
  constexpr std::size_t longest = 200;
  if (shown.empty() || shown.size() > longest) return std::string(complaint);

  constexpr std::array<std::array<const char*, 2>, 7> hints{
      {{"“|”|‘|’", "use straight quotes"},
       {R"(=\s*"[^"]*\\)", "write paths with /, or in single quotes"},
       {R"(=\s*[-+]?\d+,\d)", "use a decimal point"},
       {R"([=,[]\s*[-+]?(\.\d|\d+\.(\D|$)))", "a decimal point needs a digit on both sides"},
       {R"(\d[dD][-+]?\d)", "write exponents as in 1e-3"},
       {R"([=,[]\s*(True|False|TRUE|FALSE|\.true\.|\.false\.))", "write true or false"},
       {R"(=\s*([^"'[{]*[*/^(]|[A-Za-z]))", "text and formulas need quotes"}}};
  for (const auto& [pattern, hint] : hints) {
    if (std::regex_search(shown.substr(0, shown.find('#')), std::regex(pattern)))
      return text(complaint, ", in `", shown, "`; ", hint);
  }
  return text(complaint, ", in `", shown, "`");
}

}  // namespace halocart::app::detail
