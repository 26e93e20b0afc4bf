#pragma once

// The problems that all contenders solve, and how compare.py talks to one.
//
// A field is 1 near the walls, so the peers can leave their ghosts there at 1, and do no work for
// walls at all. problem.py repeats these definitions.

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace peers {

/// From -0.5 to 0.5.
inline double noise(std::int64_t i, std::int64_t j, std::int64_t k) {
  return static_cast<double>((i * 7 + j * j * 13 + k * 29 + i * k) % 101) / 100 - 0.5;
}

struct Problem {
  Problem(int argc, char** argv) {
    if (argc != 5)
      throw std::invalid_argument("arguments: heat|wave|lattice double|single CELLS STEPS");
    wave = std::string(argv[1]) == "wave";
    lattice = std::string(argv[1]) == "lattice";
    single = std::string(argv[2]) == "single";
    n = std::stoi(argv[3]);
    steps = std::stoi(argv[4]);
  }

  [[nodiscard]] int radius() const { return wave ? 4 : 1; }
  [[nodiscard]] double initial(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const auto inner = [&](std::int64_t index) { return index >= n / 4 && index < n - n / 4; };
    return inner(i) && inner(j) && inner(k) ? 1 + (lattice ? 0.1 : 1) * noise(i, j, k) : 1;
  }
  [[nodiscard]] static double speed(std::int64_t i, std::int64_t j, std::int64_t k) {
    return 1 + 0.25 * noise(k, i, j);
  }

  bool wave;
  bool lattice;  ///< the field is then the density of a fluid that starts at rest
  bool single;
  int n;
  int steps;
};

inline constexpr double dt = 0.25;
inline constexpr double omega = 1.2;

/// `u(di, dj, dk)` reads a neighbour.
template <class T, class Read>
[[gnu::always_inline]] inline T heat_update(const Read& u) {
  return u(0, 0, 0) + T(0.1) * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) +
                                u(0, 0, 1) - 6 * u(0, 0, 0));
}

template <class T, class Read>
[[gnu::always_inline]] inline T wave_update(const Read& u, T before, T c) {
  const auto ring = [&](int r, double weight) {
    return static_cast<T>(weight * dt * dt) *
           ((u(-r, 0, 0) + u(r, 0, 0)) + (u(0, -r, 0) + u(0, r, 0)) + (u(0, 0, -r) + u(0, 0, r)));
  };
  const T laplacian = (ring(4, -1.0 / 560) + ring(3, 8.0 / 315)) +
                      (ring(2, -1.0 / 5) + ring(1, 8.0 / 5)) +
                      static_cast<T>(-3 * 205.0 / 72 * dt * dt) * u(0, 0, 0);
  return 2 * u(0, 0, 0) - before + c * c * laplacian;
}

/// Two sums that any wrong or misplaced value changes.
struct Fingerprint {
  void add(std::int64_t i, std::int64_t j, std::int64_t k, double value) {
    sums[0] += (value - 1) * (value - 1);
    sums[1] += (value - 1) * noise(i, j, k);
  }
  std::array<double, 2> sums{};
};

struct Contender {
  std::vector<std::string> settings;
  /// Takes the problem's steps with one of the settings.
  std::function<void(int)> run;
  /// Of this rank's values.
  std::function<Fingerprint()> fingerprint;
};

/// A contender of one process; ranks.hpp has the same for several.
struct Alone {
  static bool is_first() { return true; }
  static void add_up(Fingerprint& /*fingerprint*/) {}
  static void share(int& /*setting*/) {}
  static void wait() {}
};

/// Prints the settings, and the fingerprint after one run. Then, for each line with a setting's
/// number, runs again and prints the seconds.
template <class Team = Alone>
void serve(const Contender& contender) {
  contender.run(0);
  Fingerprint fingerprint = contender.fingerprint();
  Team::add_up(fingerprint);
  if (Team::is_first()) {
    for (const std::string& setting : contender.settings) std::printf("%s;", setting.c_str());
    std::printf("\n%.17g %.17g\n", fingerprint.sums[0], fingerprint.sums[1]);
  }
  while (true) {
    std::fflush(stdout);
    int setting = -1;
    if (Team::is_first() && !(std::cin >> setting)) setting = -1;
    Team::share(setting);
    if (setting < 0) return;
    Team::wait();
    const auto start = std::chrono::steady_clock::now();
    contender.run(setting);
    Team::wait();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (Team::is_first()) std::printf("%.6f\n", taken.count());
  }
}

}  // namespace peers
