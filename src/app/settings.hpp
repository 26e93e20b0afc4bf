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

namespace halocart::app::detail {

/// The key in a file's metadata that names the interpolation of its run's probes.
inline constexpr const char* interpolation_key = "halocart.interpolation";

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
  bool tiling = true;
};

struct ProbeSettings {
  std::vector<Point> points;
  std::vector<std::string> names;
  std::int64_t every = 1;
  Interpolation interpolation = Interpolation::linear;
  bool hdf5 = false;
};

struct OutputSettings {
  std::filesystem::path directory;
  std::int64_t history_every = 100;
  std::int64_t checkpoint_every = 500;
  double checkpoint_seconds = 0;
  std::int64_t keep = 2;
  std::int64_t snapshot_every = 0;
  std::vector<AnyField> snapshot_fields;
  SnapshotOptions snapshots;  ///< its hints serve checkpoints too
};

/// Rank 0 reads an input file, and all get its content. Collective.
std::string share_file(MPI_Comm comm, const std::filesystem::path& path, Index limit);

GridSettings read_grid(const Table& table);
/// Refuses a grid that is far too large for the memory, before anything is allocated. Collective.
void require_room_for(const Table& table, const Index3& cells, MPI_Comm comm);
TimeSettings read_time(const Table& table);
/// Refuses points outside the grid. Collective.
ProbeSettings read_probes(const Table& table, const GridOptions& grid, Interpolation fallback,
                          MPI_Comm comm);
/// All but `snapshot_fields`, which are known only once the simulation is made.
OutputSettings read_output(const Table& table, const std::string& app_name);
void choose_snapshot_fields(const Table& table, const std::vector<AnyField>& fields,
                            OutputSettings& output);

}  // namespace halocart::app::detail
