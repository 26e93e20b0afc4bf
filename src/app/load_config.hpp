#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <halocart/app/config.hpp>

namespace halocart::app::detail {

struct Config {
  Table top;
  /// The files that the tables have named so far.
  std::shared_ptr<const std::vector<std::filesystem::path>> inputs;
};

/// The config `text`, which came from `path`, after each KEY=VALUE in `changes`.
Config load_config(const std::string& text, const std::filesystem::path& path,
                   const std::vector<std::string>& changes);

}  // namespace halocart::app::detail
