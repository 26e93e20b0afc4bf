// Reads a config as the driver and the apps do. Its first line is also taken as a --set.

#include <string>

#include <halocart/app/fields.hpp>

#include "app/load_config.hpp"
#include "app/settings.hpp"
#include "fuzz/target.hpp"
#include "geometry/geometry.hpp"

namespace {

using namespace halocart;
using namespace halocart::app;
using namespace halocart::app::detail;

void read_all(const Table& top) {
  TimeSettings time;
  refusal_is_fine([&] { time = read_time(top.table("time")); });
  refusal_is_fine([&] { read_output(top.table("output"), time, "heat"); });
  refusal_is_fine([&] { FieldSource(top.table("heat"), "initial"); });
  refusal_is_fine(
      [&] { top.table("flow").table("initial").formula("u", {"x", "y", "z"})({1, 2, 3}, {}); });
  refusal_is_fine([&] {
    const GridOptions grid = read_grid(top.table("grid")).options;
    const Table probes = top.table("probes");
    // Sizes within the limits may take long, and a file is for the other target.
    constexpr Index large = 100'000;
    if (std::ranges::max(grid.cells) > large || probes.has("file")) return;
    for (const Table& line : probes.tables("lines")) {
      if (const auto count = line.get<Index>("count"); count > large / 100 && count <= 100 * large)
        return;
    }
    read_probes(probes, grid, time, Interpolation::linear, MPI_COMM_NULL);
  });
  top.refuse_unknown_keys();
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string text(input);
  refusal_is_fine([&] { read_all(load_config(text, "run.toml", {}).top); });
  refusal_is_fine(
      [&] { read_all(load_config("", "run.toml", {text.substr(0, text.find('\n'))}).top); });
}
