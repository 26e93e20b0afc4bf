#pragma once

#include <cstdint>
#include <string>

namespace halocart::app::detail {

/// As in "0.42 s" and "2 h 05 min".
std::string duration_text(double seconds);
/// As in "1.25 G".
std::string rate_text(double per_second);

/// Shows how far a run is: as one line that is rewritten on a terminal, and else as plain lines
/// that come less and less often.
class Progress {
 public:
  Progress(std::int64_t first_step, double cells);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Prints if it is time to, or the step is the last.
  void show(std::int64_t step, std::int64_t last_step, double time);

 private:
  std::int64_t first_step_;
  double cells_;
  bool on_terminal_;
  bool line_open_ = false;
  double start_;
  double pause_;
  double next_;
};

}  // namespace halocart::app::detail
