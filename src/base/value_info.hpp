#pragma once

#include <array>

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

}  // namespace halocart::detail
