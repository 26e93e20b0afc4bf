#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <vector>

#include <halocart/app/app.hpp>

namespace wave {

namespace hc = halocart;

struct Ricker {
  double frequency;
  double delay;
  double amplitude;

  double operator()(double time) const {
    const double phase = std::numbers::pi * frequency * (time - delay);
    return amplitude * (1 - 2 * phase * phase) * std::exp(-phase * phase);
  }
};

class Sources {
 public:
  Sources(const hc::app::Table& config, const hc::Grid& grid)
      : tables_(config.tables("sources")),
        points_(grid, {},
                {.interpolation =
                     config.interpolation("source_interpolation", hc::Interpolation::cubic),
                 .outside = hc::Outside::nan}) {
    std::vector<hc::Point> positions;
    for (const hc::app::Table& source : tables_) {
      positions.push_back(source.get<hc::Point>("position"));
      const double frequency = source.positive("frequency");
      // After this default the wavelet starts from 1e-8 of its peak.
      wavelets_.push_back(
          {frequency, source.get("delay", 1.5 / frequency), source.get("amplitude", 1.0)});
    }
    points_.move_to(positions);
    for (hc::Index n = 0; n < std::ssize(tables_); ++n) {
      if (points_.owner_count(n) == 0) tables_[n].refuse("position", "is outside the domain");
    }
  }

  [[nodiscard]] const std::vector<hc::app::Table>& tables() const { return tables_; }

  /// The least amplitude in size that is not 0, if there is one.
  [[nodiscard]] std::optional<double> weakest() const {
    std::optional<double> least;
    for (const Ricker& wavelet : wavelets_) {
      const double size = std::abs(wavelet.amplitude);
      if (size > 0) least = std::min(size, least.value_or(size));
    }
    return least;
  }

  /// The step with which the wavelets are 1% off after `seconds` of travel, or after 15 periods if
  /// that is longer. Leapfrog steps make a wave too fast by (2 pi f dt)^2 / 24.
  [[nodiscard]] double accurate_step(double seconds) const {
    constexpr double error = 0.01;
    constexpr double spread = 2.2;  // the root mean square of (f / frequency)^3 in the wavelet
    double step = std::numeric_limits<double>::infinity();
    for (const Ricker& wavelet : wavelets_) {
      const double phase = 2 * std::numbers::pi * std::max(15.0, seconds * wavelet.frequency);
      step = std::min(step, std::sqrt(24 * error / (spread * phase)) /
                                (2 * std::numbers::pi * wavelet.frequency));
    }
    return step;
  }

  /// Each cell gets its share times its own squared speed, so a source may lie at a layer's edge.
  void emit(hc::Program& step, const hc::AnyField& pressure, const hc::AnyField& squared_speed,
            const hc::app::Steps& steps, double squared_dt_per_volume) const {
    step.inject(
        points_, pressure, squared_speed,
        [this, steps, squared_dt_per_volume](std::int64_t round, std::span<double> amounts) {
          for (std::size_t n = 0; n < amounts.size(); ++n)
            amounts[n] = squared_dt_per_volume * wavelets_[n](steps.time_of(round));
        });
  }

 private:
  std::vector<hc::app::Table> tables_;
  hc::Probes points_;
  std::vector<Ricker> wavelets_;
};

}  // namespace wave
