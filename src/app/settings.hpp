#pragma once

// The tables of the config that the driver reads; docs/config.md describes their keys.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <mpi.h>

#include <halocart/app/config.hpp>
#include <halocart/geometry/grid_options.hpp>
#include <halocart/geometry/interpolation.hpp>
#include <halocart/io/snapshots.hpp>

#include "app/cadence.hpp"
#include "app/chosen_fields.hpp"

namespace halocart::app::detail {

struct GridSettings {
  GridOptions options;
  std::optional<Point> spacing;
};

/// It has either `steps` or `end`.
struct TimeSettings {
  std::optional<std::int64_t> steps;
  std::optional<double> end;
  std::optional<double> dt;
  std::optional<double> wall_limit;  ///< in seconds
  std::int64_t check_every = 100;
  std::int64_t finish_every = 1;
  bool tiling = true;
  bool is_steady = false;  ///< the run takes no step
};

struct ProbeSettings {
  std::vector<Point> points;
  std::vector<std::string> names;
  Cadence cadence;
  ChosenFields fields;
  Interpolation interpolation = Interpolation::linear;
  bool hdf5 = false;
};

struct OutputSettings {
  std::filesystem::path directory;
  Cadence history_cadence;
  Cadence checkpoint_cadence;
  double checkpoint_seconds = 0;
  std::int64_t keep = 2;
  bool asynchronous = false;
  Cadence snapshot_cadence;
  ChosenFields snapshot_fields;
  SnapshotOptions snapshots;  ///< its hints serve checkpoints too
};

/// Rank 0 reads an input file, and all get its content. Collective.
std::string share_file(MPI_Comm comm, const std::filesystem::path& path, Index limit);

GridSettings read_grid(const Table& table);
/// Refuses a grid that is far too large for the memory, before anything is allocated. Collective.
void require_room_for(const Table& table, const Index3& cells, MPI_Comm comm);
TimeSettings read_time(const Table& table, bool is_steady = false);

// The next two leave out the choice of fields, which are known only once the simulation is made.

/// Refuses points outside the grid. Collective.
ProbeSettings read_probes(const Table& table, const GridOptions& grid, const TimeSettings& time,
                          Interpolation fallback, MPI_Comm comm);
OutputSettings read_output(const Table& table, const TimeSettings& time,
                           const std::string& app_name);
void choose_snapshot_fields(const Table& table, const Simulation& simulation,
                            OutputSettings& output);

}  // namespace halocart::app::detail
