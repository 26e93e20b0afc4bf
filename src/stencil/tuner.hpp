#pragma once

// Chooses among plans by timing the run's own work, which every plan does with the same bits.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <span>

#include <halocart/detail/base/function_ref.hpp>

namespace halocart::detail {

inline constexpr int most_candidates = 8;

/// Candidate 0, the holder, against the others. They take turns in *heats*, in a new order each
/// time, and each is compared with the holder of the same heat, so that noise hits all alike.
class Trial {
 public:
  static constexpr int heats = 7;

  /// With fewer than two candidates it is over at once.
  void begin(int candidates);
  [[nodiscard]] bool is_over() const { return running_ < 2 || heat_ == heats; }
  [[nodiscard]] int next() const { return order_[place_]; }
  /// What `next()` took for a unit of work.
  void record(double cost);
  /// The holder, unless another has beaten it by 5%.
  [[nodiscard]] int winner() const;

 private:
  void end_heat();

  struct Candidate {
    std::array<double, heats> costs{};
    int strikes = 0;
  };
  std::array<Candidate, most_candidates> candidates_{};
  std::array<int, most_candidates> order_{};  ///< of those that are still running
  int running_ = 0;
  int place_ = 0;
  int heat_ = 0;
  std::minstd_rand random_;  // NOLINT(bugprone-random-generator-seed): the same on every rank
};

/// Some different plans. The first is the holder.
template <class Plan>
class Candidates {
 public:
  explicit Candidates(const Plan& holder) : plans_{holder} {}
  void add(const Plan& plan) {
    if (std::ranges::count(all(), plan) == 0) plans_.at(count_++) = plan;
  }
  [[nodiscard]] std::span<const Plan> all() const { return {plans_.data(), count_}; }

 private:
  std::array<Plan, most_candidates> plans_;
  std::size_t count_ = 1;
};

/// Holds a trial at the start, and again at rounds 1,000, 10,000 and so on, since the work may
/// change: a wave's field starts as zeros. A new winner meets the plans near it at once, and so
/// the tuner climbs away from a bad start.
template <class Plan>
class Tuner {
 public:
  explicit Tuner(const Plan& first) : candidates_(first) {}

  [[nodiscard]] const Plan& best() const { return candidates_.all().front(); }
  [[nodiscard]] bool on_trial() const { return trials_left_ > 0; }

  void count_rounds(std::int64_t rounds) {
    rounds_ += rounds;
    if (rounds_ < next_trial_) return;
    next_trial_ *= 10;
    trials_left_ = trials_in_a_row;
  }

  /// Calls `work` once, with the best plan or one on trial. It returns how much it has done. `near`
  /// gives the candidates around a plan, and `clock` the time.
  void run(FunctionRef<double(const Plan&)> work, FunctionRef<Candidates<Plan>(const Plan&)> near,
           FunctionRef<double()> clock) {
    if (on_trial() && trial_.is_over()) {
      candidates_ = near(best());
      trial_.begin(static_cast<int>(candidates_.all().size()));
      if (trial_.is_over()) trials_left_ = 0;
    }
    if (!on_trial()) return static_cast<void>(work(best()));
    const double start = clock();
    const double amount = work(candidates_.all()[trial_.next()]);
    trial_.record((clock() - start) / amount);
    if (!trial_.is_over()) return;
    const int winner = trial_.winner();
    trials_left_ = winner == 0 ? 0 : trials_left_ - 1;
    candidates_ = Candidates<Plan>(candidates_.all()[winner]);
  }

 private:
  static constexpr int trials_in_a_row = 6;

  Candidates<Plan> candidates_;
  Trial trial_;
  int trials_left_ = trials_in_a_row;
  std::int64_t rounds_ = 0;
  std::int64_t next_trial_ = 1000;
};

}  // namespace halocart::detail
