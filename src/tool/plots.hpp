#pragma once

// The three kinds of picture that `halocart plot` draws. Each saves it, and says what it shows.

#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {

struct Plane {
  int axis;
  double at;
};

/// For one rank.
void plot_slice(const PlotRequest& request, const StoredFile& file, const Choice& choice,
                const std::optional<Plane>& plane);
/// Collective.
void plot_line(const PlotRequest& request, const StoredFile& file, const Choice& choice,
               const std::array<Point, 2>& ends);
/// For one rank.
void plot_log(const PlotRequest& request, bool is_csv);

}  // namespace halocart::tool
