#include "io/foreign_attributes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace halocart::detail {

std::vector<std::string> texts_of(hid_t object, const char* attribute) {
  if (h5::check(H5Aexists(object, attribute)) == 0) return {};
  const h5::Handle opened(H5Aopen(object, attribute, H5P_DEFAULT));
  const h5::Handle type(H5Aget_type(opened));
  const hssize_t count = h5::check(H5Sget_simple_extent_npoints(h5::Handle(H5Aget_space(opened))));
  if (H5Tget_class(type) != H5T_STRING || count == 0) return {};
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    h5::check(H5Aread(opened, type, static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(type);
  std::string all(count * size, '\0');
  h5::check(H5Aread(opened, type, all.data()));
  for (std::size_t at = 0; at < all.size(); at += size) {
    const std::string padded = all.substr(at, std::min(size, all.find('\0', at) - at));
    texts.push_back(padded.substr(0, padded.find_last_not_of(' ') + 1));
  }
  return texts;
}

std::string text_of(hid_t object, const char* attribute) {
  const std::vector<std::string> texts = texts_of(object, attribute);
  return texts.empty() ? "" : texts.front();
}

std::vector<double> numbers_of(hid_t object, const char* attribute) {
  if (h5::check(H5Aexists(object, attribute)) == 0) return {};
  const h5::Handle opened(H5Aopen(object, attribute, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(h5::Handle(H5Aget_type(opened)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) fail("its attribute ", attribute, " is no number");
  std::vector<double> numbers(
      h5::check(H5Sget_simple_extent_npoints(h5::Handle(H5Aget_space(opened)))));
  if (!numbers.empty()) h5::check(H5Aread(opened, H5T_NATIVE_DOUBLE, numbers.data()));
  return numbers;
}

std::string lower_case(std::string words) {
  std::ranges::transform(words, words.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  return words;
}

}  // namespace halocart::detail
