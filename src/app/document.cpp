#include "app/document.hpp"

#include "app/library.hpp"
#include "app/load_config.hpp"
#include "app/syntax_hints.hpp"

namespace halocart::app::detail {
namespace {

std::string trimmed(const std::string& words) {
  const std::size_t first = words.find_first_not_of(" \t");
  return first == std::string::npos
             ? ""
             : words.substr(first, words.find_last_not_of(" \t") - first + 1);
}

/// toml++ 3.3 limits the depth of values but not of dotted keys, and recurses through both. The
/// longest formula has fewer dots than this. `place` names a line.
template <class Place>
void require_shallow_keys(std::string_view config, const Place& place) {
  constexpr int most_dots = 10'000;
  int dots = 0;
  Index line = 1;
  for (const char letter : config) {
    if (letter == '\n') ++line;
    if (letter == '\n' || letter == ',') dots = 0;
    if (letter == '.' && ++dots > most_dots)
      fail(place(line), ": a key or value has more than the limit of ", most_dots, " dots");
  }
}

/// A table whose key "value" holds it. What is no TOML value, nor starts like a list, table or
/// quoted text, is text.
toml::table parse_value(const std::string& value, const std::string& change) {
  try {
    toml::table parsed = toml::parse("value = " + value);
    if (parsed.size() == 1) return parsed;
  } catch (const toml::parse_error& error) {
    if (value.find_first_of("[{\"'") == 0) fail("--set ", change, ": ", error.description());
  }
  return toml::table{{"value", value}};
}

void apply_change(Document& document, const std::string& change) {
  require_shallow_keys(change, [](Index /*line*/) { return "--set"; });
  const std::size_t equals = change.find('=');
  if (equals == std::string::npos)
    fail("--set ", change, ": write KEY=VALUE, as in time.steps=100");
  const std::string dotted = trimmed(change.substr(0, equals));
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

/// Of two keys that exclude each other, one from the command line replaces the file's other one.
void drop_replaced(toml::table* table, std::string_view one, std::string_view other) {
  if (table == nullptr || !table->contains(one) || !table->contains(other)) return;
  const bool one_in_file = table->get(one)->source().path != nullptr;
  const bool other_in_file = table->get(other)->source().path != nullptr;
  if (one_in_file != other_in_file) table->erase(one_in_file ? one : other);
}

}  // namespace

std::string Document::place_of(const toml::node* node) const {
  if (node == nullptr || node == &root) return path.string();
  if (node->source().path == nullptr) return "--set";
  return text(path.string(), ":", node->source().begin.line);
}

Config load_config(const std::string& text, const std::filesystem::path& path,
                   const std::vector<std::string>& changes) {
  auto document = std::make_shared<Document>();
  document->path = path;
  require_shallow_keys(text,
                       [&](Index line) { return path.string() + ":" + std::to_string(line); });
  try {
    document->root = toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    fail(path.string(), ":", error.source().begin.line, ": ",
         explain_syntax(text, error.source().begin.line, error.description()));
  }
  toml::table& root = document->root;
  for (const std::string& change : changes) apply_change(*document, change);
  drop_replaced(root["time"].as_table(), "steps", "end");
  drop_replaced(root["probes"].as_table(), "points", "file");
  if (toml::table* walls = root["boundary"].as_table()) {
    for (auto&& [name, wall] : *walls) {
      drop_replaced(wall.as_table(), "dirichlet", "neumann");
      drop_replaced(wall.as_table(), "velocity", "slip");
    }
  }
  return {Document::top_of(document), {document, &document->inputs}};
}

}  // namespace halocart::app::detail
