#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// An HDF5 probe log that this process reads by itself. All of it throws Error.
class StoredProbeLog {
 public:
  explicit StoredProbeLog(const Path& path);

  /// Sorted.
  [[nodiscard]] const std::vector<std::string>& series() const { return series_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] std::vector<std::int64_t> steps() const;
  /// Three numbers for each probe.
  [[nodiscard]] std::vector<double> points() const;
  /// For each time, one for each probe.
  [[nodiscard]] std::vector<double> values(const std::string& series) const;
  /// One for each time.
  [[nodiscard]] std::vector<double> values(const std::string& series, std::size_t probe) const;

 private:
  h5::Handle file_;
  std::vector<std::string> series_;
  std::vector<std::string> names_;
  std::vector<double> times_;
};

}  // namespace halocart::detail
