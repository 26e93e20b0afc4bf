#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <halocart/app/config.hpp>

namespace halocart::app::detail {

struct Config {
  /// By key, the files that the tables have named so far.
  [[nodiscard]] const std::map<std::string, std::filesystem::path>& inputs() const;
  /// Every key in or below a table at the top, with the defaults that have been taken so far. Equal
  /// values have one spelling.
  [[nodiscard]] std::map<std::string, std::string> values_below(const std::string& table) const;

  Table top;
  std::shared_ptr<const Document> document;
};

/// The config `text`, which came from `path`, after each KEY=VALUE in `changes`.
Config load_config(const std::string& text, const std::filesystem::path& path,
                   const std::vector<std::string>& changes);

}  // namespace halocart::app::detail
