#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mpi.h>

#include <halocart/io/checkpoint.hpp>

#include "app/load_config.hpp"

namespace halocart::app::detail {

/// The key in a file's metadata that holds its run's record, as lines of `name = value`.
inline constexpr const char* record_key = "halocart.run";

/// All that a run's values follow from, beside its grid: the app and the version, the keys of the
/// app's table and of [boundary] with their defaults, the checksums of the files that those name,
/// and the step. It does not depend on the ranks, on directories, or on how the config is spelt.
class RunRecord {
 public:
  /// Follows the making of the simulation. Collective.
  RunRecord(const Config& config, const std::string& app_name, MPI_Comm comm);

  /// Nothing for a step that adapts.
  void set_step(std::optional<double> dt);

  /// Describes each difference from the run that wrote a file. There is none if the file has no
  /// record. An input file that is gone, and that this run has therefore not needed, counts as the
  /// same.
  std::vector<std::string> compare_with(const Metadata& saved);

  [[nodiscard]] std::string lines() const;

 private:
  std::map<std::string, std::string> entries_;
  bool has_step_ = false;
};

}  // namespace halocart::app::detail
