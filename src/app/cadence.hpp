#pragma once

// When an output is due: by steps, or by simulated time.

#include <cstdint>
#include <string>

#include <halocart/app/config.hpp>

namespace halocart::app::detail {

/// With more intervals in a run, neighbouring times would be too close to tell apart.
inline constexpr double most_outputs = 1e9;

/// At most one of its members is above 0. With neither, the output is off.
struct Cadence {
  std::int64_t every = 0;
  double interval = 0;

  explicit operator bool() const { return every > 0 || interval > 0; }
};

/// From the key `prefix` + "every" or `prefix` + "interval". `end` is the run's, or else 0.
Cadence read_cadence(const Table& table, const std::string& prefix, std::int64_t fallback,
                     double end);

/// The times of one interval's outputs: its multiples, as a user would write them.
class Landmarks {
 public:
  explicit Landmarks(double interval) : interval_(interval) {}

  /// Whether two times differ by no more than rounding makes them.
  static bool coincide(double a, double b);

  /// The first that lies beyond `time`, and does not coincide with it.
  [[nodiscard]] double after(double time) const;
  [[nodiscard]] bool include(double time) const;

 private:
  [[nodiscard]] double at(double number) const;

  double interval_;
};

}  // namespace halocart::app::detail
