#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <halocart/base/box.hpp>

#include "base/execution.hpp"
#include "base/streams.hpp"

namespace halocart::detail {

/// Bytes that start on a cache line. A buffer may outlive Kokkos.
class Buffer {
 public:
  enum class Place : std::uint8_t { device, pinned_host };

  explicit Buffer(Place place = Place::device) : place_(place) {}
  Buffer(Buffer&&) = default;
  Buffer& operator=(Buffer&&) = default;
  ~Buffer() = default;

  /// Makes room for `bytes`. Growing loses the content. Throws Error where memory is short.
  void reserve(const char* label, Index bytes);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] Index capacity() const { return capacity_; }
  /// Keeps the present bytes allocated, also beyond the buffer's life.
  [[nodiscard]] std::shared_ptr<const void> owner() const { return memory_; }

 private:
  Place place_;
  std::shared_ptr<void> memory_;
  std::byte* data_ = nullptr;
  Index capacity_ = 0;
};

/// Both wait for earlier kernels, and for the copy.
void copy_to_device(void* to, const void* from, Index bytes);
void copy_to_host(void* to, const void* from, Index bytes);
/// Keeps the bytes in a ring of pinned memory until the device takes them, so it seldom waits.
void send_to_device(void* to, const void* from, Index bytes);

/// Memory that kernels and the host use in turn. On a CPU both use the same bytes.
class SharedBuffer {
 public:
  void reserve(const char* label, Index bytes) {
    device_.reserve(label, bytes);
    if (fields_on_device()) host_.reserve(label, bytes);
  }
  template <class T = std::byte>
  [[nodiscard]] T* device() const {
    return reinterpret_cast<T*>(device_.data());
  }
  template <class T = std::byte>
  [[nodiscard]] T* host() const {
    return reinterpret_cast<T*>(fields_on_device() ? host_.data() : device_.data());
  }
  void to_device(Index bytes) const {
    if (fields_on_device()) copy_to_device(device(), host(), bytes);
  }
  void to_host(Index bytes) const {
    if (fields_on_device()) copy_to_host(host(), device(), bytes);
  }

 private:
  Buffer device_;
  Buffer host_{Buffer::Place::pinned_host};
};

/// A table that the host fills and kernels read.
template <class T>
class Table {
 public:
  Table() = default;
  Table(const Table& other) : values(other.values) { publish(); }
  Table& operator=(const Table& other) {
    if (this != &other) values = other.values;
    publish();
    return *this;
  }
  ~Table() = default;

  /// Shows the changes in `values` to the kernels that are launched from now on.
  void publish() {
    if (!fields_on_device()) return;
    const auto bytes = static_cast<Index>(values.size() * sizeof(T));
    copy_.reserve("halocart table", bytes);
    send_to_device(copy_.data(), values.data(), bytes);
  }
  [[nodiscard]] const T* device() const {
    return fields_on_device() ? reinterpret_cast<const T*>(copy_.data()) : values.data();
  }

  std::vector<T> values;

 private:
  Buffer copy_;
};

}  // namespace halocart::detail
