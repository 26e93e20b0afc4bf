#pragma once

#include <cmath>

#include <halocart/app/config.hpp>
#include <halocart/geometry/position.hpp>

#include "app/library.hpp"

namespace halocart::app::detail {

/// Refuses the key unless its `value` at a position is finite as a T.
template <class T>
T finite(double value, const Position& at, const Table& table, std::string_view key) {
  if (std::isfinite(static_cast<T>(value))) return static_cast<T>(value);
  table.refuse(key, detail::text("is ", std::isnan(value) ? "not a number" : "infinite", " at ",
                                 Point{at.x, at.y, at.z}));
}

}  // namespace halocart::app::detail
