#include "io/slab_writer.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "io/state_file.hpp"
#include "io/stored_checksum.hpp"

namespace halocart::detail {
namespace {

/// `call` is pread or pwrite, which may each do only a part. Sets errno where it returns false.
template <class Call, class Byte>
bool transfer_all(Call call, int file, Byte* bytes, Index count, Index offset) {
  for (Index done = 0; done < count;) {
    errno = EIO;  // for a file that has been cut short
    const ssize_t moved = call(file, bytes + done, count - done, offset + done);
    if (moved <= 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

}  // namespace

SlabWriter::SlabWriter(const Path& path, std::span<CopiedDataset> datasets, Index piece_bytes)
    : file_(path, O_RDWR), datasets_(datasets), assembled_(piece_bytes), read_(piece_bytes) {}

SlabWriter::~SlabWriter() { is_cancelled_ = true; }

void SlabWriter::start() {
  thread_.start([this] { work(); });
}

template <class Use>
bool SlabWriter::for_each_piece(const Use& use) {
  for (const CopiedDataset& dataset : datasets_) {
    for (const auto& [first, last, parts] : dataset.slabs) {
      for (Index start = first; start < last; start += std::ssize(assembled_)) {
        const Index end = std::min(start + std::ssize(assembled_), last);
        if (is_cancelled_ || !use(assemble(dataset.bytes, parts, start, end, assembled_.data()),
                                  end - start, dataset.bytes.offset + start))
          return false;
      }
    }
  }
  return true;
}

void SlabWriter::work() {
  const auto write = [&](const std::byte* bytes, Index count, Index offset) {
    if (!transfer_all(pwrite, file_, bytes, count, offset)) return false;
#ifdef __linux__
    sync_file_range(file_, offset, count, SYNC_FILE_RANGE_WRITE);
#endif
    return true;
  };
  const auto compare = [&](const std::byte* bytes, Index count, Index offset) {
    if (!transfer_all(pread, file_, read_.data(), count, offset)) return false;
    differs_ = differs_ || std::memcmp(bytes, read_.data(), count) != 0;
    return true;
  };
  if (!for_each_piece(write) || (fsync(file_) != 0 && errno != EINVAL) || !for_each_piece(compare))
    error_ = errno;
#ifdef __linux__
  // The run has better use for this memory.
  posix_fadvise(file_, 0, 0, POSIX_FADV_DONTNEED);
#endif
  for (CopiedDataset& dataset : datasets_) {
    if (is_cancelled_ || dataset.share.empty()) continue;
    dataset.checksum = checksum_of_box(*dataset.stored, dataset.share, dataset.values);
    dataset.non_finite = non_finite_among(*dataset.stored, dataset.share.count(), dataset.values);
  }
  done_ = true;
}

void SlabWriter::finish(const Path& name) {
  thread_.wait();
  if (error_ != 0)
    fail("cannot write ", quoted(name), ": ", std::generic_category().message(error_));
  if (differs_) fail_reading_back(text(quoted(name), " was not written"));
}

}  // namespace halocart::detail
