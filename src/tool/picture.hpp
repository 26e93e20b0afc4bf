#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halocart::tool {

/// Red, green and blue, in sRGB.
using Colour = std::array<std::uint8_t, 3>;

/// The colour map, from dark violet at 0 to pale yellow at 1. Equal steps look equally large, in
/// grey too.
Colour colour_at(double fraction);

/// Whether a letter has ink at that place of its 5 columns and 7 rows, counted from the top left.
bool has_ink(char letter, int column, int row);

/// Pixels, counted from the top left. They start white, and what is drawn outside is dropped.
class Picture {
 public:
  static constexpr int letter_width = 12;
  static constexpr int letter_height = 14;
  static int width_of(std::string_view words) {
    return letter_width * static_cast<int>(words.size());
  }

  Picture(int width, int height);

  void set(int x, int y, const Colour& colour);
  void write(int x, int y, std::string_view words);
  /// Throws Error.
  void save_png(const std::string& path) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace halocart::tool
