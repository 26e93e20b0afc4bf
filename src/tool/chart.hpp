#pragma once

// Curves over one axis, in panels one above the other.

#include <string>
#include <vector>

#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {

struct Chart {
  struct Curve {
    std::size_t panel;
    std::string label;  ///< for the legend; it may be empty
  };

  std::string title;
  std::string across;  ///< the name of the horizontal axis
  std::vector<std::string> panels{};
  std::vector<Curve> curves{};

  /// Throws Error where it gets too crowded to read.
  void add_curve(const std::string& panel, const std::string& label);
};

/// Takes the next point of a curve. One that is not finite leaves a gap.
using ChartPoint = FunctionRef<void(std::size_t curve, double x, double y)>;

/// `trace` gives all points. It is called twice, for the scales and for the lines, so that no point
/// needs to be kept.
void save_chart(const Chart& chart, const PlotRequest& request,
                FunctionRef<void(ChartPoint)> trace);

}  // namespace halocart::tool
