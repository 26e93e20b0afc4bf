#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <halocart/probe/probes.hpp>

namespace halocart {

struct ProbeLogOptions {
  std::vector<std::string> names{};  ///< one for each point; by default p0, p1 and so on
  /// Whether a run may start a log anew that has rows, none of them from before its first step.
  bool overwrite = false;
};

/// A file with a row of probe values for some steps, as the apps write it: HDF5 where the path ends
/// in ".h5", and otherwise CSV. Its rows are put on disk before each checkpoint of its grid, and
/// when it ends. All but ending it is collective.
class ProbeLog {
 public:
  /// It touches no file yet.
  ProbeLog(const std::filesystem::path& path, const Probes& probes, const FieldList& fields,
           const ProbeLogOptions& options = {});
  ProbeLog(ProbeLog&& other) noexcept;
  ProbeLog& operator=(ProbeLog&& other) noexcept;
  /// As `close`, but it can only print a failure.
  ~ProbeLog();

  /// Samples the fields and adds a row. Steps must rise. The first call continues a file that is
  /// there, as a restart needs: it keeps the rows before `step`, and drops the others.
  void write(std::int64_t step, double time);
  /// Completes the file. A later `write` continues it.
  void close();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace halocart
