#include "app/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <unistd.h>

#include "app/library.hpp"
#include "app/printing.hpp"
#include "internal/basics.hpp"

namespace halocart::app::detail {
namespace {

/// Open MPI gives each rank a terminal to write to, even when its own output goes to a file.
bool output_is_terminal() { return isatty(STDOUT_FILENO) != 0 && isatty(STDIN_FILENO) != 0; }

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  const double minutes = std::floor(seconds / 60);
  if (minutes < 60)
    return fmt::format("{} min {:02} s", minutes, std::floor(seconds - 60 * minutes));
  return fmt::format("{} h {:02} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string rate_text(double per_second) {
  constexpr std::array prefixes{"", " k", " M", " G", " T"};
  std::size_t prefix = 0;
  for (; per_second >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) per_second /= 1000;
  return fmt::format("{:.3g}{}", per_second, prefixes[prefix]);
}

Progress::Progress(std::int64_t first_step, double cells)
    : first_step_(first_step),
      cells_(cells),
      on_terminal_(output_is_terminal()),
      start_(clock_seconds()),
      pause_(on_terminal_ ? 0.2 : 2),
      next_(start_ + pause_) {}

Progress::~Progress() {
  if (line_open_) std::fputc('\n', stdout);
  std::fflush(stdout);
}

void Progress::show(std::int64_t step, std::int64_t last_step, double time) {
  const double now = clock_seconds();
  if (now < next_ && step != last_step) return;
  if (!on_terminal_) pause_ = std::min(2 * pause_, 60.0);
  next_ = now + pause_;
  const double steps_per_second = static_cast<double>(step - first_step_) / (now - start_);
  const std::string line =
      fmt::format("step {}/{}  t = {:.5g}  {} cell updates/s  {} left", step, last_step, time,
                  rate_text(steps_per_second * cells_),
                  duration_text(static_cast<double>(last_step - step) / steps_per_second));
  if (on_terminal_) {
    detail::show("\r{}\x1b[K", line);
  } else {
    detail::show("{}\n", line);
  }
  line_open_ = on_terminal_;
  std::fflush(stdout);
}

}  // namespace halocart::app::detail
