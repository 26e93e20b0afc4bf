#pragma once

#include <chrono>

namespace halocart::detail {

/// Seconds since some fixed moment.
inline double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Adds its lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds, double (*clock)() = clock_seconds)
      : seconds_(seconds), clock_(clock), start_(clock()) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += clock_() - start_; }

 private:
  double& seconds_;
  double (*clock_)();
  double start_;
};

}  // namespace halocart::detail
