#include "stencil/tuner.hpp"

#include <numeric>

namespace halocart::detail {
namespace {

constexpr double winning_ratio = 0.95;
/// A lost heat is a strike, and one lost by more than this is two.
constexpr double heavy_loss = 1.2;
constexpr int strikes_to_leave = 3;

}  // namespace

void Trial::begin(int candidates) {
  candidates_ = {};
  running_ = candidates;
  place_ = heat_ = 0;
  std::iota(order_.begin(), order_.end(), 0);
}

void Trial::record(double cost) {
  candidates_[next()].costs[heat_] = cost;
  if (++place_ == running_) end_heat();
}

void Trial::end_heat() {
  const double holder = candidates_[0].costs[heat_];
  const std::span order = std::span(order_).first(running_);
  for (const int n : order) {
    const double cost = candidates_[n].costs[heat_];
    candidates_[n].strikes += int{cost > holder} + int{cost > heavy_loss * holder};
  }
  const auto is_out = [&](int n) { return candidates_[n].strikes >= strikes_to_leave; };
  running_ -= static_cast<int>(std::ranges::remove_if(order, is_out).size());
  std::ranges::shuffle(order.first(running_), random_);
  place_ = 0;
  ++heat_;
}

int Trial::winner() const {
  int best = 0;
  double to_beat = winning_ratio;
  for (const int n : std::span(order_).first(running_)) {
    std::array<double, heats> ratios{};
    std::ranges::transform(
        candidates_[n].costs, candidates_[0].costs, ratios.begin(),
        [](double cost, double holder) { return holder > 0 ? cost / holder : 1; });
    std::ranges::sort(ratios);
    if (ratios[heats / 2] >= to_beat) continue;
    best = n;
    to_beat = ratios[heats / 2];
  }
  return best;
}

}  // namespace halocart::detail
