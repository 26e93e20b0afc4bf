#include "tool/picture.hpp"

#include <png.h>

#include "base/text.hpp"
#include "io/files.hpp"

namespace halocart::tool {

Picture::Picture(int width, int height)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, {255, 255, 255}) {}

void Picture::set(int x, int y, const Colour& colour) {
  if (x >= 0 && x < width_ && y >= 0 && y < height_) pixels_[y * width_ + x] = colour;
}

void Picture::write(int x, int y, std::string_view words) {
  for (int across = 0; across < width_of(words); ++across) {
    for (int down = 0; down < letter_height; ++down) {
      if (has_ink(words[across / letter_width], across % letter_width / 2, down / 2))
        set(x + across, y + down, {0, 0, 0});
    }
  }
}

void Picture::save_png(const std::string& path) const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels_.data(), 0, nullptr) == 0)
    detail::fail("cannot write ", detail::quoted(detail::Path(path)), ": ", image.message);
}

}  // namespace halocart::tool
