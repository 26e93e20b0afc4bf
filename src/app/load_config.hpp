#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <halocart/app/config.hpp>

namespace halocart::app::detail {

/// The top table of the config `text`, which came from `path`, after each KEY=VALUE in `changes`.
Table load_config(const std::string& text, const std::filesystem::path& path,
                  const std::vector<std::string>& changes);

}  // namespace halocart::app::detail
