#pragma once

#include <memory>
#include <string_view>

#include "io/files.hpp"

namespace halocart::detail {

/// A file that grows at its end. What is added goes to the system at once, so it outlasts the
/// process. The file stays open, so nothing reaches another file that has taken its name.
class AppendedFile {
 public:
  explicit AppendedFile(Path path) : path_(std::move(path)) {}

  /// Opens or makes the file that has the name now, and returns its size.
  Index open();
  /// Whether the open file still has its name.
  [[nodiscard]] bool is_in_place() const { return file_->is_named(path_); }

  void append(std::string_view bytes) const;
  void sync() const;

 private:
  Path path_;
  std::unique_ptr<Descriptor> file_;
};

}  // namespace halocart::detail
