#include "app/command_line.hpp"

#include <CLI/CLI.hpp>

#include "app/library.hpp"
#include "app/version.hpp"

namespace halocart::app::detail {

CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::string& description) {
  CommandLine line;
  std::string config;
  std::string restart_file;
  CLI::App parser(description, std::filesystem::path(arguments.at(0)).filename().string());
  parser.set_version_flag("--version", "halocart " + internal::version_text());
  parser.add_option("config", config, "The TOML file that describes the run")
      ->required()
      ->type_name("CONFIG");
  parser.add_option("--set", line.changes, "Change a key of the config, as in time.steps=100")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  CLI::Option* restart =
      parser
          .add_option("--restart", restart_file,
                      "Go on from FILE, or from the newest sound checkpoint if there is one")
          ->expected(0, 1)
          ->type_name("[FILE]");
  parser.add_flag("--overwrite", line.overwrite, "Delete the output of an earlier run");
  parser
      .add_flag("--allow-changes", line.allow_changes,
                "Restart although keys or input files that affect the values have changed")
      ->needs(restart);
  parser.add_flag("--regrid", line.regrid, "Move the state in FILE to the config's grid")
      ->needs(restart);
  try {
    parser.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    line.answer = parser.help();
  } catch (const CLI::CallForVersion& version) {
    line.answer = text(version.what(), "\n");
  } catch (const CLI::ParseError& error) {
    fail(error.what(), ". Usage: ", parser.get_name(),
         " CONFIG [--set KEY=VALUE]... [--restart [FILE [--regrid]] [--allow-changes]] "
         "[--overwrite]");
  }
  line.config = config;
  line.restart = restart->count() > 0;
  if (!restart_file.empty()) line.restart_file = restart_file;
  if (line.regrid && !line.restart_file)
    fail("--regrid needs --restart FILE, with the checkpoint of the run on the other grid");
  if (line.overwrite && line.restart && !line.restart_file) {
    fail(
        "--overwrite would delete the checkpoints that --restart looks for; give one of them, or "
        "--restart FILE");
  }
  return line;
}

}  // namespace halocart::app::detail
