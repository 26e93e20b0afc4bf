#pragma once

// The checksum of the file format (docs/file-format.md), also used to compare arguments between
// ranks. Changing it would make stored files unreadable.

#include <bit>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <type_traits>

#include <halocart/detail/base/split_mix.hpp>

namespace halocart::detail {

/// What `word` adds to a checksum at `position`.
HALOCART_EVERYWHERE constexpr std::uint64_t checksum_term(std::uint64_t word,
                                                          std::uint64_t position) {
  return split_mix(word, position);
}

/// The checksum of a sequence of numbers, texts and lists. A list counts as its length, then its
/// items; a text is a list of bytes.
class Checksum {
 public:
  template <class... Items>
  Checksum& add(const Items&... items) {
    (add_one(items), ...);
    return *this;
  }
  [[nodiscard]] std::uint64_t value() const { return sum_; }

 private:
  template <class T>
  void add_one(const T& item) {
    if constexpr (std::same_as<T, double>) {
      add_one(std::bit_cast<std::uint64_t>(item));
    } else if constexpr (std::same_as<T, char>) {
      add_one(static_cast<unsigned char>(item));
    } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
      sum_ += checksum_term(static_cast<std::uint64_t>(item), position_++);
    } else {
      add_one(std::ranges::size(item));
      for (const auto& element : item) add_one(element);
    }
  }

  std::uint64_t sum_ = 0;
  std::uint64_t position_ = 0;
};

template <class... Items>
std::uint64_t checksum_of(const Items&... items) {
  return Checksum().add(items...).value();
}

}  // namespace halocart::detail
