#include <fstream>
#include <sstream>

#include "io/stored_probe_log.hpp"
#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

MPI_TEST(ProbeLog, ARestartContinuesItAndAFreshRunDoesNotDestroyIt, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {4, 2, 2}, .ranks = ranks});
  const hc::Field<double> q(grid, "q", {.component_names = {"mass", "heat"}});
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}});
  const auto run = [&](const char* name, int first, int last, double value,
                       bool overwrite = false) {
    hc::ProbeLog log(scratch / name, probes, q, {.names = {"centre"}, .overwrite = overwrite});
    q.fill(value, 1);
    for (int step = first; step <= last; ++step) log.write(step, 0.5 * step);
    log.close();
  };
  for (const char* name : {"log.csv", "log.h5"}) {
    run(name, 0, 5, 9);
    hc::ProbeLog again(scratch / name, probes, q, {.names = {"centre"}});
    for (const int step : {0, 1}) EXPECT_ERROR("has rows from step 0 to 5", again.write(step, 0));
    run(name, 0, 3, 1, true);
    run(name, 2, 2, 7);
  }
  std::ostringstream table;
  table << std::ifstream(scratch / "log.csv").rdbuf();
  EXPECT_EQ(table.str(), "step,time,q.mass:centre,q.heat:centre\n0,0,0,1\n1,0.5,0,1\n2,1,0,7\n");
  EXPECT_THAT(hc::detail::StoredProbeLog(scratch / "log.h5").values("q.heat", 0),
              testing::ElementsAre(1, 1, 7));
}

MPI_TEST(ProbeLog, MistakesAreErrorsOnEveryRank, {2, 1, 1}) {
  const Scratch scratch(comm);
  const hc::Grid grid(comm, {.cells = {4, 2, 2}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.1, 0.5, 0.5}});
  const std::filesystem::path path = scratch / "log.h5";
  EXPECT_ERROR("2 points, but 1 names", hc::ProbeLog(path, probes, u, {.names = {"a"}}));
  EXPECT_ERROR("two probes are named 'p0'", hc::ProbeLog(path, probes, u, {.names = {"", "p0"}}));
  EXPECT_ERROR("'u' twice", hc::ProbeLog(path, probes, {u, u}));
  hc::ProbeLog log(path, probes, u);
  EXPECT_ERROR("ProbeLog::write", log.write(grid.rank(), 0));
  log.write(3, 0);
  EXPECT_ERROR("must rise", log.write(3, 0));
  EXPECT_ERROR("cannot", hc::ProbeLog(path / "log.csv", probes, u).write(0, 0));
  probes.move_to({{0.5, 0.5, 0.5}, {0.2, 0.5, 0.5}});
  EXPECT_ERROR("cannot move", log.write(4, 0));
  probes.move_to({{0.5, 0.5, 0.5}});
  EXPECT_ERROR("had 2 points, and now 1", log.write(4, 0));
}

}  // namespace
