#include "tool/picture.hpp"

#include <gd.h>
#include <gdfontg.h>

#include "internal/basics.hpp"
#include "internal/files.hpp"

namespace halocart::tool {

Picture::Picture(int width, int height)
    : image_(gdImageCreateTrueColor(width, height), gdImageDestroy) {
  if (!image_) internal::fail("there is no memory for the picture");
  gdImageFilledRectangle(image_.get(), 0, 0, width, height, gdTrueColor(255, 255, 255));
}

void Picture::set(int x, int y, const Colour& colour) {
  gdImageSetPixel(image_.get(), x, y, gdTrueColor(colour[0], colour[1], colour[2]));
}

void Picture::line(const Pixel& from, const Pixel& to, const Colour& colour, int thickness) {
  // With a square pen, so that a line of no length leaves a dot, and corners are closed.
  for (int n = 0; n < thickness * thickness; ++n) {
    const int x = n % thickness - thickness / 2;
    const int y = n / thickness - thickness / 2;
    gdImageLine(image_.get(), from[0] + x, from[1] + y, to[0] + x, to[1] + y,
                gdTrueColor(colour[0], colour[1], colour[2]));
  }
}

void Picture::clip(int top, int bottom) {
  gdImageSetClip(image_.get(), 0, top, image_->sx - 1, bottom);
}

void Picture::write(int x, int y, std::string_view words) {
  for (const char letter : words) {
    // The font has other letters than UTF-8 beyond ASCII.
    gdImageChar(image_.get(), gdFontGetGiant(), x, y, (letter & 0x80) == 0 ? letter : '?', 0);
    x += letter_width;
  }
}

void Picture::save_png(const std::string& path) const {
  int size = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(gdImagePngPtr(image_.get(), &size), gdFree);
  if (!bytes) internal::fail("there is no memory for the picture");
  internal::write_file(path, std::string_view(static_cast<const char*>(bytes.get()), size));
}

}  // namespace halocart::tool
