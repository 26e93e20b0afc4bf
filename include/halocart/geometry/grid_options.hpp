#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <utility>
#include <variant>
#include <vector>

#include <halocart/base/box.hpp>

namespace halocart {

/// The cell faces of a stretched axis: a list of `cells + 1` increasing coordinates, or a function
/// that gives the coordinate for `s` from 0 to 1. The default is an even spacing.
struct Faces {
  Faces() = default;
  Faces(std::vector<double> list) : source(std::move(list)) {}
  Faces(std::initializer_list<double> list) : source(std::vector<double>(list)) {}
  template <std::invocable<double> Function>
  Faces(Function function) : source(std::function<double(double)>(std::move(function))) {}

  std::variant<std::monostate, std::vector<double>, std::function<double(double)>> source;
};

struct GridOptions {
  Index3 cells{1, 1, 1};
  Point lower{0, 0, 0};
  Point upper{1, 1, 1};
  std::array<bool, 3> periodic{false, false, false};
  std::array<int, 3> ranks{0, 0, 0};  ///< along each axis; 0 lets halocart choose
  /// Stretched axes. Their faces replace `lower` and `upper`.
  Faces x{}, y{}, z{};
};

}  // namespace halocart
