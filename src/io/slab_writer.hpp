#pragma once

// Writes one rank's slabs of a file in a thread, and reads them back.

#include <atomic>

#include <halocart/io/checkpoint.hpp>

#include "io/helper_thread.hpp"
#include "io/slabs.hpp"

namespace halocart::detail {

/// What one rank has of one dataset.
struct CopiedDataset {
  struct OwnSlab {
    Index first, last;
    std::vector<SlabPart> parts;
  };

  FieldInfo* stored;
  DatasetBytes bytes;
  Box share;
  std::byte* values = nullptr;  ///< of that share
  std::vector<OwnSlab> slabs{};
  // What the thread finds in the share.
  std::uint64_t checksum = 0;
  Index non_finite = 0;
};

/// Not collective.
class SlabWriter {
 public:
  /// Opens the file, or throws Error. The datasets are the thread's from `start` to `finish`.
  SlabWriter(const Path& path, std::span<CopiedDataset> datasets, Index piece_bytes);
  SlabWriter(const SlabWriter&) = delete;
  SlabWriter& operator=(const SlabWriter&) = delete;
  /// Stops the thread.
  ~SlabWriter();

  void start();
  [[nodiscard]] bool is_done() const { return done_; }
  /// Waits until the slabs are on disk and have been read back. Throws Error with the cause
  /// otherwise, which calls the file `name`.
  void finish(const Path& name);

 private:
  void work();
  /// Calls `use(bytes, count, offset in the file)` for each piece, until that returns false.
  template <class Use>
  bool for_each_piece(const Use& use);

  Descriptor file_;
  std::span<CopiedDataset> datasets_;
  std::vector<std::byte> assembled_, read_;
  int error_ = 0;  ///< an errno
  bool differs_ = false;
  std::atomic<bool> done_ = false;
  std::atomic<bool> is_cancelled_ = false;
  HelperThread thread_;
};

}  // namespace halocart::detail
