#include <algorithm>
#include <cmath>
#include <ranges>
#include <regex>
#include <sstream>

#include <halocart/app/config.hpp>

#include "app/document.hpp"
#include "app/library.hpp"
#include "internal/grids.hpp"

namespace halocart::app {
namespace {

using detail::text;

const toml::node* node_at(const void* node) { return static_cast<const toml::node*>(node); }

std::string shown(const toml::node& node) {
  if (node.is_table()) return "a table";
  // toml++ gives 17 digits. A whole number keeps its ".0".
  if (const auto* real = node.as_floating_point(); real && real->get() != std::floor(real->get()))
    return text(real->get());
  std::ostringstream stream;
  node.visit([&](const auto& value) { stream << value; });
  const std::string whole = stream.str();
  return whole.size() <= 60 && whole.find('\n') == std::string::npos ? whole : "something else";
}

// Each `convert` says whether the node is of the kind that the matching `kind` names.

bool convert(const toml::node& node, bool& value) {
  value = node.value_or(false);
  return node.is_boolean();
}

bool convert(const toml::node& node, double& value) {
  value = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.value_or(0.0);
  return node.is_number() && std::isfinite(value);
}

bool convert(const toml::node& node, std::int64_t& value) {
  if (node.is_integer()) {
    value = node.as_integer()->get();
    return true;
  }
  double real = 0;
  if (!convert(node, real) || real != std::trunc(real) || std::abs(real) > 9e18) return false;
  value = static_cast<std::int64_t>(real);
  return true;
}

bool convert(const toml::node& node, std::string& value) {
  value = node.value_or(std::string());
  return node.is_string();
}

template <class T>
bool convert(const toml::node& node, std::array<T, 3>& values) {
  const toml::array* list = node.as_array();
  return list != nullptr && list->size() == 3 && convert((*list)[0], values[0]) &&
         convert((*list)[1], values[1]) && convert((*list)[2], values[2]);
}

template <class T>
bool convert(const toml::node& node, std::vector<T>& values) {
  const toml::array* list = node.as_array();
  return list != nullptr && std::all_of(list->begin(), list->end(), [&](const toml::node& item) {
           return convert(item, values.emplace_back());
         });
}

const char* kind(const bool& /*value*/) { return "true or false"; }
const char* kind(const double& /*value*/) { return "a finite number"; }
const char* kind(const std::int64_t& /*value*/) { return "a whole number"; }
const char* kind(const std::string& /*value*/) { return "text in quotes"; }
const char* kind(const std::array<bool, 3>& /*value*/) {
  return "three of true or false, as in [true, true, false]";
}
const char* kind(const Point& /*value*/) { return "three finite numbers, as in [0.5, 0, 1]"; }
const char* kind(const Index3& /*value*/) { return "three whole numbers, as in [4, 2, 1]"; }
const char* kind(const std::vector<double>& /*value*/) { return "a list of finite numbers"; }
const char* kind(const std::vector<std::string>& /*value*/) {
  return R"(a list of names, as in ["u", "p"])";
}
const char* kind(const std::vector<Point>& /*value*/) {
  return "a list of points, as in [[0.5, 0, 1], [1, 1, 1]]";
}

// As Document::values_below spells what the config gives.
std::string spelling_of(bool value) { return value ? "true" : "false"; }
std::string spelling_of(double value) { return text(value); }
std::string spelling_of(std::int64_t value) { return detail::spelling_of_integer(value); }
std::string spelling_of(const std::string& value) { return value; }
template <std::ranges::range List>
std::string spelling_of(const List& list) {
  std::string items;
  for (const auto& item : list) items += text(items.empty() ? "" : ", ", spelling_of(item));
  return text("[", items, "]");
}

}  // namespace

Table::Table(std::shared_ptr<detail::Document> document, const void* node, std::string name)
    : document_(std::move(document)), node_(node), name_(std::move(name)) {}

std::string Table::name_of(std::string_view key) const {
  return text(name_, name_.empty() ? "" : ".", key);
}

const void* Table::find(std::string_view key) const {
  document_->known[name_].emplace(key);
  return node_ == nullptr ? nullptr : node_at(node_)->as_table()->get(key);
}

const void* Table::require(std::string_view key) const {
  if (const void* node = find(key)) return node;
  // Where the table is missing too, its own name may be the one that is misspelt.
  const toml::table& near = node_ == nullptr ? document_->root : *node_at(node_)->as_table();
  std::string others;
  for (const auto& [other, node] : near) {
    if (others.size() < 200 &&
        !document_->known[node_ == nullptr ? "" : name_].contains(other.str()))
      others += text(others.empty() ? "; if it is misspelt, it is among " : ", ",
                     other.str().substr(0, 60));
  }
  refuse(key, "is missing" + others);
}

void Table::alternatives(const std::vector<std::string>& keys) const {
  if (node_ == nullptr) return;
  // The document is the table's own, and not const.
  auto& table = const_cast<toml::table&>(*node_at(node_)->as_table());
  const auto is_in_file = [&](const std::string& key) {
    return table.contains(key) && table.get(key)->source().path != nullptr;
  };
  if (std::ranges::all_of(
          keys, [&](const std::string& key) { return !table.contains(key) || is_in_file(key); }))
    return;
  for (const std::string& key : keys) {
    if (is_in_file(key)) table.erase(key);
  }
}

void Table::refuse(std::string_view key, const std::string& problem) const {
  detail::fail(document_->place_of(node_at(find(key))), ": ", name_of(key), " ", problem);
}

bool Table::has(std::string_view key) const { return find(key) != nullptr; }
bool Table::has_table(std::string_view key) const {
  return has(key) && node_at(find(key))->is_table();
}
bool Table::has_list(std::string_view key) const {
  return has(key) && node_at(find(key))->is_array();
}

template <class T>
T Table::get(std::string_view key) const {
  const toml::node& node = *node_at(require(key));
  if constexpr (std::is_same_v<T, std::string>) {
    const auto typed = document_->typed.find(name_of(key));
    if (typed != document_->typed.end() && node.is_value() && !node.is_string())
      return typed->second;
  }
  T value{};
  if (!convert(node, value)) refuse(key, text("must be ", kind(value), ", but is ", shown(node)));
  return value;
}

template <class T>
T Table::get(std::string_view key, const T& fallback) const {
  if (has(key)) return get<T>(key);
  document_->meanings[name_of(key)] = spelling_of(fallback);
  return fallback;
}

template bool Table::get(std::string_view) const;
template bool Table::get(std::string_view, const bool&) const;
template double Table::get(std::string_view) const;
template double Table::get(std::string_view, const double&) const;
template std::int64_t Table::get(std::string_view) const;
template std::int64_t Table::get(std::string_view, const std::int64_t&) const;
template std::string Table::get(std::string_view) const;
template std::string Table::get(std::string_view, const std::string&) const;
template std::array<bool, 3> Table::get(std::string_view) const;
template std::array<bool, 3> Table::get(std::string_view, const std::array<bool, 3>&) const;
template Point Table::get(std::string_view) const;
template Point Table::get(std::string_view, const Point&) const;
template Index3 Table::get(std::string_view) const;
template Index3 Table::get(std::string_view, const Index3&) const;
template std::vector<double> Table::get(std::string_view) const;
template std::vector<double> Table::get(std::string_view, const std::vector<double>&) const;
template std::vector<Point> Table::get(std::string_view) const;
template std::vector<Point> Table::get(std::string_view, const std::vector<Point>&) const;
template std::vector<std::string> Table::get(std::string_view) const;
template std::vector<std::string> Table::get(std::string_view,
                                             const std::vector<std::string>&) const;

std::map<std::string, std::string> Table::entries() const {
  std::map<std::string, std::string> all;
  if (node_ == nullptr) return all;
  for (const auto& [key, node] : *node_at(node_)->as_table())
    all.emplace(key.str(), as_text(key.str()));
  return all;
}

std::string Table::as_text(std::string_view key) const {
  const toml::node& node = *node_at(require(key));
  return node.is_value() && !node.is_string() ? shown(node) : get<std::string>(key);
}

double Table::duration(std::string_view key) const {
  const toml::node& node = *node_at(require(key));
  double seconds = -1;
  if (node.is_number()) {
    seconds = get<double>(key);
  } else if (node.is_value()) {
    const std::string words = as_text(key);
    static const std::regex clock(R"((?:(\d{1,6})-)?(\d{1,6}):([0-5]\d):([0-5]\d))");
    if (std::smatch parts; words.size() < 20 && std::regex_match(words, parts, clock)) {
      const auto part = [&](int n) { return parts[n].matched ? std::stod(parts[n]) : 0; };
      seconds = ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4);
    }
  }
  if (seconds < 0) {
    refuse(key, text(R"(must be seconds from 0 up, "HH:MM:SS" or "DAYS-HH:MM:SS", but is )",
                     shown(node)));
  }
  return seconds;
}

double Table::positive(std::string_view key, std::optional<double> fallback) const {
  const auto value = fallback ? get(key, *fallback) : get<double>(key);
  if (value <= 0) refuse(key, text("must be above 0, but is ", value));
  return value;
}

std::int64_t Table::count(std::string_view key, std::int64_t fallback) const {
  const auto value = get(key, fallback);
  if (value < 0) refuse(key, text("must be 0 or more, but is ", value));
  return value;
}

std::string Table::choice(std::string_view key, const std::vector<std::string>& choices) const {
  std::string value = get(key, choices.at(0));
  if (std::ranges::find(choices, value) != choices.end()) return value;
  std::string all;
  for (const std::string& other : choices) all += text(all.empty() ? "\"" : ", \"", other, "\"");
  refuse(key, text("must be one of ", all, ", but is \"", value, "\""));
}

Interpolation Table::interpolation(std::string_view key, Interpolation fallback) const {
  const auto& names = detail::interpolation_names;
  if (!has(key)) {
    document_->meanings[name_of(key)] = names.at(static_cast<int>(fallback));
    return fallback;
  }
  return static_cast<Interpolation>(
      std::ranges::find(names, choice(key, {names.begin(), names.end()})) - names.begin());
}

Point Table::point(std::string_view key, const Grid& grid) const {
  const auto point = get<Point>(key);
  if (detail::is_inside(point, grid)) return point;
  refuse(key, text("is ", point, ", outside the domain, which runs from ", grid.lower(), " to ",
                   grid.upper()));
}

Formula Table::formula(std::string_view key, const std::vector<std::string>& variables) const {
  const toml::node& node = *node_at(require(key));
  if (node.is_number()) return Formula(get<double>(key));
  if (!node.is_string())
    refuse(key, text("must be a number, or a formula in quotes, but is ", shown(node)));
  std::erase_if(document_->meanings[name_of(key)] = node.as_string()->get(), [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  });
  try {
    return {node.as_string()->get(), variables, name_of(key)};
  } catch (const Error& error) {
    refuse(key, text("is no formula: ", error.what()));
  }
}

std::filesystem::path Table::path(std::string_view key) const {
  return document_->inputs[name_of(key)] = document_->path.parent_path() / get<std::string>(key);
}

Table Table::table(std::string_view key) const {
  if (has(key) && !has_table(key))
    refuse(key, text("must be a table, but is ", shown(*node_at(find(key)))));
  return {document_, find(key), name_of(key)};
}

std::vector<Table> Table::tables(std::string_view key) const {
  std::vector<Table> all;
  if (!has(key)) return all;
  const toml::array* list = node_at(find(key))->as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    refuse(key, "must be a list of tables, as in [{ ... }, { ... }]");
  }
  for (const toml::node& item : *list) {
    const Table next(document_, &item, text(name_of(key), "[", all.size(), "]"));
    all.push_back(next);
  }
  return all;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the known tables
void Table::refuse_unknown_keys() const {
  if (node_ == nullptr) return;
  for (const auto& [key, node] : *node_at(node_)->as_table()) {
    if (document_->known[name_].contains(key.str())) {
      if (node.is_table()) table(key.str()).refuse_unknown_keys();
      if (!node.is_array_of_tables()) continue;
      for (const Table& item : tables(key.str())) item.refuse_unknown_keys();
      continue;
    }
    std::string advice;
    for (const std::string& known : document_->known[name_])
      advice += text(advice.empty() ? "; this table takes " : ", ", known);
    for (const auto& [table_name, keys] : document_->known) {
      if (keys.contains(key.str()))
        advice = text("; there is ", table_name, table_name.empty() ? "" : ".", key.str());
    }
    detail::fail(document_->place_of(&node), ": unknown key ", name_of(key.str()), advice);
  }
}

}  // namespace halocart::app
