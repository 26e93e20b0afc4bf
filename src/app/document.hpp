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
  std::vector<std::filesystem::path> inputs;

  static Table top_of(const std::shared_ptr<Document>& document) {
    return {document, static_cast<const toml::node*>(&document->root), ""};
  }

  /// As in "heat.toml:12", or "--set". Without a node, the file's name.
  [[nodiscard]] std::string place_of(const toml::node* node) const;
};

}  // namespace halocart::app::detail
