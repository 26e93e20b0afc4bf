// The command line of the `halocart` program.

#include <CLI/CLI.hpp>

#include <halocart/tool/tool.hpp>

#include "app/version.hpp"
#include "internal/machine.hpp"
#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

constexpr const char* verify_help = "Whether to read the whole field to check it. Default: yes";

CLI::Option* add_interpolation(CLI::App& command, std::string& name) {
  return command.add_option("--interpolation", name, "Default: the run's, or linear")
      ->check(CLI::IsMember({"nearest", "linear", "cubic"}));
}

CLI::App* add_diff(CLI::App& parser, DiffRequest& request) {
  CLI::App* command = parser.add_subcommand("diff", "Say how much two files differ, and where");
  command->add_option("A", request.files[0])->required()->type_name("");
  command->add_option("B", request.files[1])->required()->type_name("");
  command->add_option("--tolerance", request.tolerance, "The absolute difference that may pass");
  command->add_option("--field", request.fields, "Compare only this field; may be repeated")
      ->allow_extra_args(false);
  return command;
}

CLI::App* add_probe(CLI::App& parser, ProbeRequest& request) {
  CLI::App* command = parser.add_subcommand("probe", "Print the values at points as CSV");
  command->add_option("FILE", request.file, "A checkpoint or snapshot")->required()->type_name("");
  command->add_option("FIELD", request.field, "A field, or a component")->required()->type_name("");
  command->add_option("--at", request.at, "A point; may be repeated")
      ->type_name("X,Y,Z")
      ->allow_extra_args(false);
  command->add_option("--line", request.lines, "N points from one X,Y,Z to another")
      ->type_name("FROM TO N")
      ->allow_extra_args(false);
  command->add_option("--points", request.point_list, "A list with the columns x, y, z")
      ->type_name("CSV");
  add_interpolation(*command, request.interpolation);
  command->add_flag("--verify,!--no-verify", request.verify, verify_help);
  return command;
}

CLI::App* add_plot(CLI::App& parser, PlotRequest& request) {
  CLI::App* command = parser.add_subcommand(
      "plot", "Draw a field on a slice or along a line, or a log against time");
  command->add_option("FILE", request.file, "A checkpoint, snapshot, probe log or history")
      ->required()
      ->type_name("");
  command
      ->add_option("NAME", request.names,
                   "A field or component; or some of a log's quantities or probes")
      ->type_name("");
  command->add_option("-o,--output", request.output, "The PNG file to write")->required();
  CLI::Option* slice = command->add_option("--slice", request.slice,
                                           "As in z=0.5. Default: the thinnest axis's middle");
  CLI::Option* line =
      command->add_option("--line", request.line, "Draw curves, from one X,Y,Z to another")
          ->expected(2)
          ->allow_extra_args(false)
          ->excludes(slice);
  add_interpolation(*command, request.interpolation)->needs(line);
  command->add_option("--component", request.component, "Its number or name. Default: all");
  command->add_flag("--log", request.logarithmic, "Draw curves on a logarithmic scale");
  command->add_option("--range", request.range, "The values at the two ends of the scale")
      ->expected(2)
      ->allow_extra_args(false);
  command->add_flag("--verify,!--no-verify", request.verify, verify_help);
  return command;
}

CLI::App* add_doctor(CLI::App& parser, DoctorRequest& request) {
  CLI::App* command =
      parser.add_subcommand("doctor", "Check MPI, devices and disk; start it as you would a job");
  command->add_option("--directory", request.directory, "Where to try a parallel write")
      ->capture_default_str();
  command->add_option("--timeout", request.timeout, "The seconds after which a check has stalled")
      ->check(CLI::Range(0.1, 1e6))
      ->capture_default_str();
  return command;
}

int run_command(int argc, char** argv) {
  CLI::App parser(
      "Works on halocart's files and checks machines, with one process or under mpiexec.",
      "halocart");
  parser.set_version_flag("--version", "halocart " + internal::version_text());
  parser.require_subcommand(0, 1);
  std::string file;
  CLI::App* inspecting = parser.add_subcommand("inspect", "Show the grid, time, fields and ranges");
  inspecting->add_option("FILE", file, "A checkpoint or snapshot")->required()->type_name("");
  std::vector<std::string> files;
  CLI::App* verifying = parser.add_subcommand("verify", "Check files against their checksums");
  verifying->add_option("FILE", files, "Checkpoints, snapshots or HDF5 probe logs")
      ->required()
      ->type_name("");
  DiffRequest to_diff;
  const CLI::App* diffing = add_diff(parser, to_diff);
  ProbeRequest to_probe;
  const CLI::App* probing = add_probe(parser, to_probe);
  PlotRequest to_plot;
  const CLI::App* plotting = add_plot(parser, to_plot);
  DoctorRequest to_check;
  const CLI::App* checking = add_doctor(parser, to_check);

  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& answer) {
    return is_root() ? parser.exit(answer) : 0;
  } catch (const CLI::ParseError& error) {
    throw app::detail::UsageError(text(error.what(), ". --help shows the usage"));
  }
  if (inspecting->parsed()) return inspect(file);
  if (verifying->parsed()) return verify(files);
  if (diffing->parsed()) return diff(to_diff);
  if (probing->parsed()) return probe(to_probe);
  if (plotting->parsed()) return plot(to_plot);
  if (checking->parsed()) return doctor(to_check);
  throw app::detail::UsageError("give a command: inspect, verify, diff, probe, plot or doctor");
}

}  // namespace
}  // namespace halocart::tool

int halocart::detail::run_tool(int argc, char** argv) {
  // No Runtime: files are also looked at on a GPU cluster's login node, where Kokkos cannot start.
  // The doctor must meet MPI as an app would.
  if (argc > 1 && std::string_view(argv[1]) == "doctor") choose_device(argc, argv);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = app::detail::run_reporting_errors(argv[0], [&] {
    const int outcome = tool::run_command(argc, argv);
    on_root(MPI_COMM_WORLD, [] {
      if (std::fflush(stdout) != 0) internal::fail_on("write", "standard output");
    });
    return outcome;
  });
  MPI_Finalize();
  return status;
}
