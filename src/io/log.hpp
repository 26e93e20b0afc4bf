#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace halocart::detail {

/// When a row was logged. The time is NaN where the file no longer tells it.
struct Moment {
  std::int64_t step;
  double time;
};

/// A file with a row of numbers for some steps, written by one process. A row that has been added
/// outlasts the process, and after `flush` a crash of the machine too.
class Log {
 public:
  Log() = default;
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  virtual ~Log() = default;

  /// Of the rows in the file, if there is one. Throws Error where it cannot be continued.
  /// It changes nothing.
  [[nodiscard]] virtual std::vector<Moment> existing_rows() const = 0;
  /// Keeps the whole rows before `step` and drops the rest, or makes the file.
  virtual void start_at(std::int64_t step) = 0;
  virtual void append(std::int64_t step, double time, std::span<const double> values) = 0;
  /// If the file has lost its name, goes on in one that has it, and returns a message that says so.
  /// So it does after it has found the file damaged.
  virtual std::optional<std::string> follow() = 0;
  /// Puts every row so far on disk.
  virtual void flush() = 0;
  /// Ends a run, after `flush`.
  virtual void finish() {}
};

/// `columns` follow the step and the time. Numbers have the digits to give the same double back.
std::unique_ptr<Log> csv_log(const Path& path, const std::vector<std::string>& columns);

/// What a probe log holds. A row has each point's numbers together, in the order of `series`.
struct ProbeColumns {
  std::vector<std::string> series;
  std::vector<std::string> names;
  std::vector<Point> points;
};

/// Where the rows wait that an HDF5 log does not have yet.
inline Path journal_of(const Path& log) { return log.string() + ".rows"; }

std::unique_ptr<Log> hdf5_probe_log(const Path& path, ProbeColumns columns);
/// That, where the path ends in ".h5", or else a CSV file.
std::unique_ptr<Log> probe_log(const Path& path, ProbeColumns columns);

}  // namespace halocart::detail
