#include "base/buffer.hpp"

#include <sys/mman.h>

#include <halocart/base/kokkos.hpp>
#include <halocart/detail/base/build.hpp>

#include "base/text.hpp"
#include "base/tuning.hpp"

namespace halocart::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

template <class Byte, class Space>
using Bytes = Kokkos::View<Byte*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class To, class From>
void copy_bytes(void* to, const void* from, Index bytes) {
  if (bytes == 0) return;
  const auto count = static_cast<std::size_t>(bytes);
  Kokkos::deep_copy(Bytes<char, To>(static_cast<char*>(to), count),
                    Bytes<const char, From>(static_cast<const char*>(from), count));
}

/// Stencils walk many pages at once; huge ones save about a tenth of the time. This must come
/// before the first touch. It is advice only, so a refusal does not matter.
void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void Buffer::Release::operator()(void* memory) const {
  if (!kokkos_running()) return;  // the process is ending, and takes the memory along
  wait_for_device();              // a kernel may still be using it
  if (place == Place::device) {
    Kokkos::kokkos_free<MemorySpace>(memory);
  } else {
    Kokkos::kokkos_free<PinnedSpace>(memory);
  }
}

void Buffer::reserve(const char* label, Index bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  data_ = nullptr;
  capacity_ = 0;
  std::size_t room = static_cast<std::size_t>(bytes) + cache_line;
  try {
    memory_.reset(memory_.get_deleter().place == Place::device
                      ? Kokkos::kokkos_malloc<MemorySpace>(
                            text(label, fields_are_emulated() ? emulated_mark : ""), room)
                      : Kokkos::kokkos_malloc<PinnedSpace>(label, room));
  } catch (const std::exception&) {
    fail("there is no memory for '", label, "', which needs ",
         bytes_text(static_cast<double>(bytes)), " on one rank; use fewer cells or more nodes");
  }
  void* start = memory_.get();
  if (!fields_on_device()) ask_for_huge_pages(start, room);
  data_ = static_cast<std::byte*>(std::align(cache_line, bytes, start, room));
  capacity_ = bytes;
}

void copy_to_device(void* to, const void* from, Index bytes) {
  copy_bytes<MemorySpace, Kokkos::HostSpace>(to, from, bytes);
}

void copy_to_host(void* to, const void* from, Index bytes) {
  copy_bytes<Kokkos::HostSpace, MemorySpace>(to, from, bytes);
}

}  // namespace halocart::detail
