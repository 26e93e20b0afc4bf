#pragma once

// The set-ups that would run, and give traces that are far off.

#include <locale>
#include <optional>
#include <sstream>
#include <string>

#include "absorbing_layers.hpp"
#include "sources.hpp"

namespace wave {

/// With this many, a wavelet is a few percent off after three wavelengths; with 4, it is lost.
inline constexpr double fewest_cells_per_wavelength = 8;

class AccuracyCheck {
 public:
  AccuracyCheck(const hc::app::Setup& setup, const AbsorbingLayers& layers, const Sources& sources,
                double lowest_speed) {
    if (!setup.config.get("check_accuracy", true)) return;
    double widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (setup.grid.cells()[axis] > 1) widest = std::max(widest, setup.spacing.value()[axis]);
    }
    for (const hc::app::Table& source : sources.tables()) {
      const double wavelength = lowest_speed / source.positive("frequency");
      if (wavelength < fewest_cells_per_wavelength * widest * (1 - 1e-6)) {
        note(source, "frequency", "leaves ", wavelength / widest,
             " cells per wavelength at the lowest speed, ", lowest_speed, ", and the scheme needs ",
             fewest_cells_per_wavelength,
             "; use finer cells or a lower frequency, and check the speed's unit");
      }
      if (const char* wall = layers.layer_at(source.get<hc::Point>("position"), setup.grid)) {
        note(source, "position", "is ", shown(source.get<hc::Point>("position")),
             ", in the absorbing layer at ", wall,
             ", which would swallow its waves; move it, or widen the domain");
      }
    }
    for (const hc::Point& probe : setup.probes) {
      if (const char* wall = layers.layer_at(probe, setup.grid)) {
        note(setup.config, "absorbing_cells", "puts the probe at ", shown(probe),
             " in the layer at ", wall, ", where waves are damped; move it, or widen the domain");
      }
    }
  }

  /// Throws Error for the first problem, if there is one.
  void enforce() const {
    if (table_) table_->refuse(key_, problem_ + ". To run anyway, set wave.check_accuracy = false");
  }

 private:
  template <class... Parts>
  static std::string words(const Parts&... parts) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    (stream << ... << parts);
    return stream.str();
  }
  static std::string shown(const hc::Point& p) {
    return words("(", p[0], ", ", p[1], ", ", p[2], ")");
  }

  template <class... Parts>
  void note(const hc::app::Table& table, const char* key, const Parts&... parts) {
    if (table_) return;
    table_ = table;
    key_ = key;
    problem_ = words(parts...);
  }

  std::optional<hc::app::Table> table_;
  const char* key_ = "";
  std::string problem_;
};

}  // namespace wave
