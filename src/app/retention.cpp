#include "app/retention.hpp"

#include <halocart/io/checkpoint.hpp>

namespace halocart::app::detail {
namespace {

/// 0 also where the file does not tell.
std::int64_t keep_of(const Path& checkpoint) {
  try {
    const UserData user = read_metadata(checkpoint).user;
    const auto entry = user.find(keep_key);
    const auto* keep = entry != user.end() ? std::get_if<std::int64_t>(&entry->second) : nullptr;
    return keep != nullptr ? *keep : 0;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

Retention::Retention(const OutputDirectory& directory, std::int64_t keep,
                     const std::optional<Path>& named)
    : directory_(directory), keep_(keep) {
  if (keep == 0) return;
  for (const std::int64_t step : directory.checkpoints()) {
    const Path path = directory.checkpoint(step);
    const std::int64_t its_keep = keep_of(path);
    std::error_code missing;
    removable_[step] = its_keep > 0 && its_keep <= keep &&
                       !(named && std::filesystem::equivalent(*named, path, missing));
  }
}

void Retention::remove_replaced() {
  if (keep_ == 0) return;
  std::int64_t newer = 0;
  for (auto entry = removable_.begin(); entry != removable_.end();) {
    const auto [step, removable] = *entry;
    const Path path = directory_.checkpoint(step);
    // One that the user has moved away does not count as kept.
    const bool is_kept = newer < keep_ && std::filesystem::exists(path);
    if (!is_kept && removable) removed_.dispose(path, [&] { std::filesystem::remove(path); });
    newer += is_kept ? 1 : 0;
    entry = is_kept ? std::next(entry) : removable_.erase(entry);
  }
}

}  // namespace halocart::app::detail
