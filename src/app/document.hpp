#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include <toml++/toml.h>

#include <halocart/app/config.hpp>

namespace halocart::app::detail {

/// A config, after the changes from the command line.
struct Document {
  toml::table root;
  std::filesystem::path path;
  /// For each table's name, the keys that were asked for.
  std::map<std::string, std::set<std::string, std::less<>>> known;

  /// What was typed for each key on the command line, for those that turn out to want text.
  std::map<std::string, std::string> typed;
  /// By key, the files that have been asked for.
  std::map<std::string, std::filesystem::path> inputs;
  /// By key, what stands in a run's record in place of the config's text: defaults that were taken,
  /// and formulas without their blanks.
  std::map<std::string, std::string> meanings;

  static Table top_of(const std::shared_ptr<Document>& document) {
    return {document, static_cast<const toml::node*>(&document->root), ""};
  }

  /// As in "heat.toml:12", or "--set". Without a node, the file's name.
  [[nodiscard]] std::string place_of(const toml::node* node) const;
};

/// As the same number with a decimal point is spelt, where a double holds it.
std::string spelling_of_integer(std::int64_t number);

}  // namespace halocart::app::detail
