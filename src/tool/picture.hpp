#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct gdImageStruct;  // NOLINT(readability-identifier-naming): libgd's name

namespace halocart::tool {

/// Red, green and blue, in sRGB.
using Colour = std::array<std::uint8_t, 3>;

/// The colour map, from dark violet at 0 to pale yellow at 1. Equal steps look equally large, in
/// grey too.
Colour colour_at(double fraction);

using Pixel = std::array<int, 2>;

/// Pixels, counted from the top left. They start white, and what is drawn outside is dropped.
class Picture {
 public:
  static constexpr int letter_width = 9;
  static constexpr int letter_height = 15;
  static int width_of(std::string_view words) {
    return letter_width * static_cast<int>(words.size());
  }

  Picture(int width, int height);

  void set(int x, int y, const Colour& colour);
  void line(const Pixel& from, const Pixel& to, const Colour& colour, int thickness = 1);
  /// From now on, only these rows change.
  void clip(int top, int bottom);
  void write(int x, int y, std::string_view words);
  /// Throws Error.
  void save_png(const std::string& path) const;

 private:
  std::unique_ptr<gdImageStruct, void (*)(gdImageStruct*)> image_;
};

}  // namespace halocart::tool
