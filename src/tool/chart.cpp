#include "tool/chart.hpp"

#include <algorithm>
#include <limits>

#include "tool/picture.hpp"

namespace halocart::tool {
namespace {

constexpr int chart_width = 640;
constexpr int margin = 10;
constexpr int text_line = Picture::letter_height;
constexpr Colour frame_colour{0, 0, 0};
constexpr Colour grid_colour{225, 225, 225};

struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] bool empty() const { return low > high; }
};

/// Maps values to pixels along one axis, and has round values to mark there.
class Scale {
 public:
  /// `room` is the fraction of the extent that is added at each end.
  Scale(Extent extent, bool logarithmic, double room, int most_ticks) : logarithmic_(logarithmic) {
    if (extent.empty()) extent = {1, 1};
    // Halved, so that no difference overflows.
    low_ = position_of(extent.low);
    high_ = position_of(extent.high);
    const double size = std::max(std::abs(low_), std::abs(high_));
    // Rounding errors would otherwise fill the panel.
    const bool is_flat = high_ - low_ <= 1e-12 * size + 1e-300;
    const double added = is_flat ? (size > 1e-290 ? size / 100 : 0.5) : room * (high_ - low_);
    low_ -= added;
    high_ += added;
    find_ticks(most_ticks);
  }

  /// From 0 to 1 within the scale.
  [[nodiscard]] double fraction_of(double value) const {
    return (position_of(value) - low_) / (high_ - low_);
  }
  [[nodiscard]] const std::vector<std::pair<double, std::string>>& ticks() const { return ticks_; }

 private:
  [[nodiscard]] double position_of(double value) const {
    return (logarithmic_ ? std::log10(value) : value) / 2;
  }

  void find_ticks(int most) {
    const bool by_decades = logarithmic_ && high_ - low_ >= 1;
    const auto half_value = [&](double position) {
      return logarithmic_ && !by_decades ? std::pow(10, 2 * position) / 2 : position;
    };
    const double low = half_value(low_);
    const double high = half_value(high_);
    const double least = std::max((high - low) / most * 2, by_decades ? 1.0 : 0.0);
    const double decade = std::pow(10, std::floor(std::log10(least)));
    const double step = decade * (least <= decade       ? 1
                                  : least <= 2 * decade ? 2
                                  : least <= 5 * decade ? 5
                                                        : 10);
    const double first = std::ceil(low / step * 2 - 1e-9);
    for (int n = 0; n <= most && first + n <= high / step * 2 + 1e-9; ++n) {
      const double mark = (first + n) * step + 0.0;
      const double value = by_decades ? std::pow(10, mark) : mark;
      if (std::isfinite(value))
        ticks_.emplace_back(fraction_of(value), fmt::format("{:.14g}", value));
    }
  }

  bool logarithmic_;
  double low_, high_;
  std::vector<std::pair<double, std::string>> ticks_;  ///< their fractions and labels
};

std::string shortened(const std::string& words, std::size_t most) {
  return words.size() <= most ? words : "..." + words.substr(words.size() - most + 3);
}

class Drawing {
 public:
  Drawing(const Chart& chart, Scale across, std::vector<Scale> upward)
      : chart_(chart),
        across_(std::move(across)),
        upward_(std::move(upward)),
        height_(std::max(400 / static_cast<int>(upward_.size()), 160)),
        left_(widest_tick() + 2 * margin),
        picture_(left_ + chart_width + widest_label() + 6 * margin,
                 top_of(upward_.size()) + text_line + margin),
        pens_(chart.curves.size()) {
    picture_.write(left_, margin, shortened(chart.title, chart_width / Picture::letter_width));
    for (std::size_t panel = 0; panel < upward_.size(); ++panel) {
      draw_axes(panel);
      choose_colours(panel);
    }
    const int bottom = top_of(upward_.size()) - text_line - margin;
    for (const auto& [fraction, label] : across_.ticks())
      picture_.write(x_of(fraction) - Picture::width_of(label) / 2, bottom, label);
    picture_.write(x_of(0.5) - Picture::width_of(chart.across) / 2, bottom + text_line + margin,
                   chart.across);
  }

  void move_pen(std::size_t curve, double x, double y) {
    const std::size_t panel = chart_.curves[curve].panel;
    Pen& pen = pens_[curve];
    // A line that leaves the panel is drawn up to its edge.
    const Pixel to{x_of(std::clamp(across_.fraction_of(x), 0.0, 1.0)),
                   y_of(panel, std::clamp(upward_[panel].fraction_of(y), -10.0, 10.0))};
    picture_.clip(top_of(panel), top_of(panel) + height_);
    picture_.line(pen.at.value_or(to), to, pen.colour, 2);
    pen.at = to;
  }
  void lift_pen(std::size_t curve) { pens_[curve].at.reset(); }

  [[nodiscard]] const Picture& picture() const { return picture_; }

 private:
  struct Pen {
    Colour colour{};
    std::optional<Pixel> at;
  };
  static constexpr std::size_t longest_label = 24;

  [[nodiscard]] int widest_tick() const {
    int widest = 3 * Picture::letter_width;
    for (const Scale& scale : upward_) {
      for (const auto& tick : scale.ticks())
        widest = std::max(widest, Picture::width_of(tick.second));
    }
    return widest;
  }
  [[nodiscard]] int widest_label() const {
    int widest = 0;
    for (const Chart::Curve& curve : chart_.curves)
      widest = std::max(widest, Picture::width_of(shortened(curve.label, longest_label)));
    return widest;
  }

  [[nodiscard]] int top_of(std::size_t panel) const {
    const int heading = text_line + 3 * margin / 2;
    return text_line + margin + heading +
           static_cast<int>(panel) * (height_ + heading + margin / 2);
  }
  [[nodiscard]] int x_of(double fraction) const {
    return left_ + static_cast<int>(std::lround(fraction * chart_width));
  }
  [[nodiscard]] int y_of(std::size_t panel, double fraction) const {
    return top_of(panel) + static_cast<int>(std::lround((1 - fraction) * height_));
  }

  void draw_axes(std::size_t panel) {
    const auto rule_across = [&](double fraction, const Colour& colour) {
      picture_.line({x_of(0), y_of(panel, fraction)}, {x_of(1), y_of(panel, fraction)}, colour);
    };
    const auto rule_upward = [&](double fraction, const Colour& colour) {
      picture_.line({x_of(fraction), y_of(panel, 0)}, {x_of(fraction), y_of(panel, 1)}, colour);
    };
    for (const auto& tick : across_.ticks()) rule_upward(tick.first, grid_colour);
    for (const auto& [fraction, label] : upward_[panel].ticks()) {
      rule_across(fraction, grid_colour);
      picture_.write(left_ - margin - Picture::width_of(label),
                     y_of(panel, fraction) - text_line / 2, label);
    }
    for (const double end : {0, 1}) {
      rule_across(end, frame_colour);
      rule_upward(end, frame_colour);
    }
    picture_.write(left_, top_of(panel) - text_line - 2, shortened(chart_.panels[panel], 60));
  }

  /// Also draws the legend, which skips some curves where there are too many.
  void choose_colours(std::size_t panel) {
    const auto count =
        static_cast<int>(std::ranges::count(chart_.curves, panel, &Chart::Curve::panel));
    const auto stride = static_cast<int>(ceil_div(count, height_ / text_line));
    int number = 0;
    for (std::size_t n = 0; n < pens_.size(); ++n) {
      const auto& [own_panel, label] = chart_.curves[n];
      if (own_panel != panel) continue;
      pens_[n].colour = colour_at(0.15 + 0.65 * number / std::max(count - 1, 1));
      const int y = top_of(panel) + number / stride * text_line;
      if (number++ % stride != 0 || label.empty()) continue;
      const int x = x_of(1) + margin;
      picture_.line({x, y + text_line / 2}, {x + 2 * margin, y + text_line / 2}, pens_[n].colour,
                    3);
      picture_.write(x + 3 * margin, y, shortened(label, longest_label));
    }
  }

  const Chart& chart_;
  Scale across_;
  std::vector<Scale> upward_;
  int height_;  ///< of a panel
  int left_;
  Picture picture_;
  std::vector<Pen> pens_;
};

}  // namespace

void Chart::add_curve(const std::string& panel, const std::string& label) {
  constexpr std::size_t most_panels = 12;
  constexpr std::size_t most_curves = 1000;
  const std::size_t place = std::ranges::find(panels, panel) - panels.begin();
  if (place == panels.size()) panels.push_back(panel);
  curves.push_back({place, label});
  if (panels.size() <= most_panels && curves.size() <= most_curves) return;
  fail("a picture takes up to ", most_panels, " quantities and ", most_curves,
       " curves; name those to draw, such as '", panels.front(), label.empty() ? "" : ":", label,
       "'");
}

void save_chart(const Chart& chart, const PlotRequest& request,
                FunctionRef<void(ChartPoint)> trace) {
  const auto can_show = [&](double x, double y) {
    return std::isfinite(x) && std::isfinite(y) && (y > 0 || !request.logarithmic);
  };
  Extent across;
  std::vector<Extent> extents(chart.panels.size());
  trace([&](std::size_t curve, double x, double y) {
    if (std::isfinite(x)) across.include(x);
    if (can_show(x, y)) extents[chart.curves[curve].panel].include(y);
  });
  if (across.empty()) fail(quoted(Path(request.file)), " has no rows yet");

  const std::vector<double>& range = request.range;
  std::vector<Scale> upward;
  upward.reserve(extents.size());
  for (const Extent& extent : extents) {
    upward.emplace_back(range.empty() ? extent : Extent{range[0], range[1]}, request.logarithmic,
                        range.empty() ? 0.04 : 0, extents.size() == 1 ? 10 : 6);
  }
  Drawing drawing(chart, Scale(across, false, 0, 7), std::move(upward));
  trace([&](std::size_t curve, double x, double y) {
    can_show(x, y) ? drawing.move_pen(curve, x, y) : drawing.lift_pen(curve);
  });
  drawing.picture().save_png(request.output);
  say(request.output, ": ", chart.title, ", ", chart.across, " from ", across.low, " to ",
      across.high);
  for (std::size_t n = 0; n < extents.size(); ++n) {
    say("  ", chart.panels[n],
        extents[n].empty() ? " has no value to show"
                           : text(" from ", extents[n].low, " to ", extents[n].high));
  }
}

}  // namespace halocart::tool
