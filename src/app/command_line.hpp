#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocart::app::detail {

struct CommandLine {
  std::filesystem::path config;
  std::vector<std::string> changes;
  bool restart = false;
  std::optional<std::filesystem::path> restart_file;
  bool overwrite = false;
  bool allow_changes = false;
  bool regrid = false;
  /// What --help or --version asked for. Where there is any, nothing else is to be done.
  std::string answer;
};

/// `arguments` start with the program's name. Throws Error.
CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::string& description);

}  // namespace halocart::app::detail
