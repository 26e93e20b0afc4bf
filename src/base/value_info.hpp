#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include <halocart/base/value_type.hpp>

namespace halocart::detail {

inline constexpr int max_components = 512;

struct ValueInfo {
  const char* name;
  int bytes;
  int scalars;  ///< 2 for a complex value, else 1

  [[nodiscard]] constexpr int scalar_bytes() const { return bytes / scalars; }
};

inline constexpr std::array<ValueInfo, 10> value_infos{{{"int8", 1, 1},
                                                        {"uint8", 1, 1},
                                                        {"int32", 4, 1},
                                                        {"uint32", 4, 1},
                                                        {"int64", 8, 1},
                                                        {"uint64", 8, 1},
                                                        {"float32", 4, 1},
                                                        {"float64", 8, 1},
                                                        {"complex64", 8, 2},
                                                        {"complex128", 16, 2}}};

constexpr const ValueInfo& info(ValueType type) { return value_infos[static_cast<int>(type)]; }

/// The number at `bytes`, in host memory. Of a complex value, that is one part.
inline double scalar_as_double(ValueType type, const std::byte* bytes) {
  const auto as = [&](auto number) {
    std::memcpy(&number, bytes, sizeof(number));
    return static_cast<double>(number);
  };
  switch (type) {
    case ValueType::int8:
      return as(std::int8_t{});
    case ValueType::uint8:
      return as(std::uint8_t{});
    case ValueType::int32:
      return as(std::int32_t{});
    case ValueType::uint32:
      return as(std::uint32_t{});
    case ValueType::int64:
      return as(std::int64_t{});
    case ValueType::uint64:
      return as(std::uint64_t{});
    default:
      return info(type).scalar_bytes() == sizeof(float) ? as(0.0F) : as(0.0);
  }
}

}  // namespace halocart::detail
