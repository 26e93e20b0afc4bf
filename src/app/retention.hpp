#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "app/output_directory.hpp"

namespace halocart::app::detail {

/// The key in a checkpoint's metadata that holds its run's `output.keep`.
inline constexpr const char* keep_key = "halocart.keep";

/// Removes the checkpoints that newer ones have replaced. For one rank.
class Retention {
 public:
  /// Of the checkpoints that are there already, it takes on only those that say that their run
  /// would have removed them by now too, and never the one that the user has `named`. A `keep` of 0
  /// keeps all.
  Retention(const OutputDirectory& directory, std::int64_t keep, const std::optional<Path>& named);

  /// Follows the writing of a checkpoint.
  void add(std::int64_t step) { removable_.emplace(step, true); }
  void remove_replaced();
  /// Until the space of those is free.
  void wait() { removed_.wait(); }

 private:
  const OutputDirectory& directory_;
  std::int64_t keep_;
  Disposal removed_;
  std::map<std::int64_t, bool, std::greater<>> removable_;  ///< by step, newest first
};

}  // namespace halocart::app::detail
