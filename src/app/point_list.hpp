#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocart/base/box.hpp>

namespace halocart::app::detail {

inline constexpr Index max_point_list_bytes = Index{256} << 20U;
inline constexpr Index max_probes = 10'000'000;

struct ListedPoint {
  Point point;
  std::string name;  ///< may be empty
  Index line = 0;    ///< in its file
};

/// Reads CSV whose header has the columns x, y, z and optionally name, in any order and letter
/// case. Other columns are ignored. Throws an Error that names `file` and the line, also where
/// there are more points than `room`.
std::vector<ListedPoint> parse_point_list(std::string_view csv, const std::string& file,
                                          Index room = max_probes);

}  // namespace halocart::app::detail
