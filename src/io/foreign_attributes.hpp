#pragma once

// Attributes of files that other programs wrote, in whichever of HDF5's forms they chose.

#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// None where the attribute is missing or holds no text.
std::vector<std::string> texts_of(hid_t object, const char* attribute);
/// The first of them, or else "".
std::string text_of(hid_t object, const char* attribute);
/// None where the attribute is missing. Throws Error where it holds something else.
std::vector<double> numbers_of(hid_t object, const char* attribute);

std::string lower_case(std::string words);

}  // namespace halocart::detail
