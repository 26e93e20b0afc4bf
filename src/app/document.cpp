#include "app/document.hpp"

#include <sstream>

#include "app/config_limits.hpp"
#include "app/library.hpp"
#include "app/load_config.hpp"

namespace halocart::app::detail {
namespace {

std::string trimmed(const std::string& words) {
  const std::size_t first = words.find_first_not_of(" \t");
  return first == std::string::npos
             ? ""
             : words.substr(first, words.find_last_not_of(" \t") - first + 1);
}

// NOLINTBEGIN(misc-no-recursion): the depth of a config is limited
std::string spelling_of_node(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return spelling_of_integer(whole->get());
  if (const auto* real = node.as_floating_point()) return text(real->get());
  if (const auto* words = node.as_string()) return words->get();
  if (const toml::array* list = node.as_array()) {
    std::string items;
    for (const toml::node& item : *list)
      items += text(items.empty() ? "" : ", ", spelling_of_node(item));
    return text("[", items, "]");
  }
  std::ostringstream stream;
  node.visit([&](const auto& value) { stream << value; });
  return stream.str();
}

void collect_values(const toml::node& node, const std::string& name,
                    std::map<std::string, std::string>& values) {
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table)
      collect_values(value, text(name, ".", key.str()), values);
  } else if (const toml::array* list = node.as_array();
             list != nullptr && (list->empty() || list->is_array_of_tables())) {
    for (std::size_t n = 0; n < list->size(); ++n)
      collect_values((*list)[n], text(name, "[", n, "]"), values);
  } else {
    values[name] = spelling_of_node(node);
  }
}
// NOLINTEND(misc-no-recursion)

/// A table whose key "value" holds it. What is no TOML value, nor starts like a list, table or
/// quoted text, is text.
toml::table parse_value(const std::string& value, const std::string& change) {
  // A formula without quotes may have many dots, but it has no key.
  if (value.find_first_of("{\n") != std::string::npos)
    require_modest_tables("value = " + value, [](Index /*line*/) { return std::string("--set"); });
  try {
    toml::table parsed = toml::parse("value = " + value);
    if (parsed.size() == 1) return parsed;
  } catch (const toml::parse_error& error) {
    if (value.find_first_of("[{\"'") == 0) fail("--set ", change, ": ", error.description());
  }
  return toml::table{{"value", value}};
}

void apply_change(Document& document, const std::string& change) {
  const std::size_t equals = change.find('=');
  if (equals == std::string::npos)
    fail("--set ", change, ": write KEY=VALUE, as in time.steps=100");
  const std::string dotted = trimmed(change.substr(0, equals));
  require_modest_tables(dotted, [](Index /*line*/) { return std::string("--set"); });
  document.typed[dotted] = trimmed(change.substr(equals + 1));
  toml::table* table = &document.root;
  for (std::size_t start = 0;;) {
    const std::size_t dot = dotted.find('.', start);
    const std::string key = dotted.substr(start, dot - start);
    if (key.empty()) fail("--set ", change, ": the key has an empty part");
    if (dot == std::string::npos) {
      toml::table parsed = parse_value(document.typed[dotted], change);
      parsed.get("value")->visit(
          [&](auto& value) { table->insert_or_assign(key, std::move(value)); });
      return;
    }
    table = table->emplace<toml::table>(key).first->second.as_table();
    if (table == nullptr)
      fail("--set ", change, ": ", dotted.substr(0, dot), " is no table; set it as a whole");
    start = dot + 1;
  }
}

/// The parser's complaint, with the line that it is about.
std::string describe_syntax(const std::string& config, const toml::parse_error& error) {
  std::istringstream lines(config);
  std::string line;
  for (std::size_t n = 0; n < error.source().begin.line; ++n) std::getline(lines, line);
  constexpr std::size_t longest = 200;
  return text(error.description(), ", in `",
              printable(line.substr(0, std::min(line.find('\r'), longest))),
              "`. A config is UTF-8, with numbers as in 0.5 or 1e-3, true and false in lower case, "
              "text and formulas in straight quotes, and / in paths");
}

}  // namespace

std::string spelling_of_integer(std::int64_t number) {
  constexpr std::int64_t exact = std::int64_t{1} << 53U;
  return number >= -exact && number <= exact ? text(static_cast<double>(number)) : text(number);
}

const std::map<std::string, std::filesystem::path>& Config::inputs() const {
  return document->inputs;
}

std::map<std::string, std::string> Config::values_below(const std::string& table) const {
  std::map<std::string, std::string> values;
  if (const toml::node* node = document->root.get(table)) collect_values(*node, table, values);
  for (const auto& [name, meaning] : document->meanings) {
    if (name.starts_with(table + ".") && meaning != "[]") values[name] = meaning;
  }
  return values;
}

std::string Document::place_of(const toml::node* node) const {
  if (node == nullptr || node == &root) return path.string();
  if (node->source().path == nullptr) return "--set";
  return text(path.string(), ":", node->source().begin.line);
}

Config load_config(const std::string& text, const std::filesystem::path& path,
                   const std::vector<std::string>& changes) {
  auto document = std::make_shared<Document>();
  document->path = path;
  require_modest_tables(text,
                        [&](Index line) { return path.string() + ":" + std::to_string(line); });
  try {
    document->root = toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    fail(path.string(), ":", error.source().begin.line, ": ", describe_syntax(text, error));
  }
  for (const std::string& change : changes) apply_change(*document, change);
  return {Document::top_of(document), document};
}

}  // namespace halocart::app::detail
