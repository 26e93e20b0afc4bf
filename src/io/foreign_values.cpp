#include "io/foreign_values.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/text.hpp"
#include "base/value_info.hpp"
#include "io/foreign_attributes.hpp"

namespace halocart::detail {
namespace {

/// What NetCDF leaves in a real that was never written, unless the variable names another number.
constexpr double netcdf_fill = 9.969209968386869e36;

/// Two doubles, under the names that the dataset's compound has for its parts.
h5::Handle complex_like(hid_t type) {
  h5::Handle doubles(H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)));
  std::array<int, 2> found{};
  for (unsigned n = 0; n < 2 && H5Tget_nmembers(type) == 2; ++n) {
    char* given = H5Tget_member_name(type, n);
    const std::string name = given != nullptr ? given : "";
    H5free_memory(given);
    const std::string lower = lower_case(name);
    const bool real = lower == "r" || lower == "re" || lower == "real";
    if (!real && lower != "i" && lower != "im" && lower != "imag" && lower != "imaginary") break;
    if (found[real ? 0 : 1]++ == 0)
      h5::check(H5Tinsert(doubles, name.c_str(), real ? 0 : sizeof(double), H5T_NATIVE_DOUBLE));
  }
  if (found != std::array{1, 1})
    fail("it holds records, and not those of complex numbers: {r, i}, {re, im} or {real, imag}");
  return doubles;
}

template <class T>
void put(std::byte* to, double number, ValueType type) {
  using Limits = std::numeric_limits<T>;
  const bool fits =
      Limits::is_integer
          ? number == std::trunc(number) && number >= static_cast<double>(Limits::lowest()) &&
                number < std::ldexp(1.0, Limits::digits)
          : !std::isfinite(number) || std::abs(number) <= static_cast<double>(Limits::max());
  if (!fits) {
    fail("it has ", std::isnan(number) ? "a missing value or NaN" : text("the value ", number),
         ", which a field of ", info(type).name, " cannot hold");
  }
  const auto value = static_cast<T>(number);
  std::memcpy(to, &value, sizeof(value));
}

}  // namespace

Encoding::Encoding(hid_t dataset)
    : dataset_(dataset),
      as_doubles_(H5Tcopy(H5T_NATIVE_DOUBLE)),
      lowest_(-std::numeric_limits<double>::infinity()),
      highest_(-lowest_) {
  const h5::Handle type(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(type);
  holds_integers_ = kind == H5T_INTEGER;
  is_signed_ = holds_integers_ && H5Tget_sign(type) == H5T_SGN_2;
  if (kind == H5T_COMPOUND) {
    as_doubles_ = complex_like(type);
    scalars_ = 2;
    return;
  }
  if (!holds_integers_ && kind != H5T_FLOAT && kind != H5T_ENUM) fail("it does not hold numbers");

  const auto take = [&](const char* attribute, double& number) {
    const std::vector<double> given = numbers_of(dataset, attribute);
    if (given.size() > 1) fail("its attribute ", attribute, " has more than one number");
    if (!given.empty()) number = given.front();
  };
  take("scale_factor", scale_);
  take("add_offset", offset_);
  if (is_signed_ && lower_case(text_of(dataset, "_Unsigned")) == "true")
    negative_shift_ = std::ldexp(1.0, 8 * static_cast<int>(H5Tget_size(type)));
  is_packed_ = scale_ != 1 || offset_ != 0 || negative_shift_ != 0;

  missing_ = numbers_of(dataset, "_FillValue");
  if (missing_.empty() && H5Aexists(dataset, "DIMENSION_LIST") > 0) missing_ = {netcdf_fill};
  std::ranges::copy(numbers_of(dataset, "missing_value"), std::back_inserter(missing_));
  // A marker such as -999.9 may be given in double precision for data in single.
  for (double& marker : missing_) {
    if (kind == H5T_FLOAT && H5Tget_size(type) == sizeof(float) && std::abs(marker) < 3.4e38)
      marker = static_cast<float>(marker);
  }
  if (const std::vector<double> range = numbers_of(dataset, "valid_range"); range.size() == 2) {
    lowest_ = range[0];
    highest_ = range[1];
  }
  take("valid_min", lowest_);
  take("valid_max", highest_);
  for (double* bound : {&lowest_, &highest_}) *bound += *bound < 0 ? negative_shift_ : 0;
}

double Encoding::decoded(double stored) const {
  if (std::ranges::find(missing_, stored) != missing_.end())
    return std::numeric_limits<double>::quiet_NaN();
  if (stored < 0) stored += negative_shift_;
  // CF counts such a number as missing, and xarray as a value.
  if (stored < lowest_ || stored > highest_) {
    fail("it stores the number ", stored, ", outside its own valid range of ", lowest_, " to ",
         highest_, "; correct the number or the range");
  }
  return is_packed_ ? stored * scale_ + offset_ : stored;
}

std::vector<double> Encoding::read(hid_t in_file, hsize_t count) const {
  std::vector<double> numbers(count * scalars_);
  h5::check(
      H5Dread(dataset_, as_doubles_, h5::space_of({count}), in_file, H5P_DEFAULT, numbers.data()));
  for (double& number : numbers) number = decoded(number);
  return numbers;
}

std::vector<std::byte> Encoding::read_as(ValueType type, hid_t in_file, hsize_t count) const {
  const ValueInfo& target = info(type);
  if (scalars_ > target.scalars) fail("it holds complex numbers, and the field real ones");
  const std::vector<double> numbers = read(in_file, count);
  std::vector<std::byte> values(count * target.bytes);

  // Doubles lose the last digits of the widest integers, so HDF5 converts those itself.
  const bool exact =
      holds_integers_ && !is_packed_ && target.bytes == 8 && type < ValueType::float32;
  const bool large_ones_fit = exact && (is_signed_ || type == ValueType::uint64);
  // In the order of ValueType's values.
  constexpr std::array puts{put<std::int8_t>,   put<std::uint8_t>, put<std::int32_t>,
                            put<std::uint32_t>, put<std::int64_t>, put<std::uint64_t>,
                            put<float>,         put<double>,       put<float>,
                            put<double>};
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    if (large_ones_fit && numbers[n] > 0) continue;
    puts[static_cast<int>(type)](
        &values[n / scalars_ * target.bytes + n % scalars_ * target.scalar_bytes()], numbers[n],
        type);
  }
  if (exact) {
    h5::check(H5Dread(dataset_, h5::type_of(type), h5::space_of({count}), in_file, H5P_DEFAULT,
                      values.data()));
  }
  return values;
}

}  // namespace halocart::detail
