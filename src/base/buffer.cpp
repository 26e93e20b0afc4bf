#include "base/buffer.hpp"

#include <cstring>

#include <sys/mman.h>

#include <halocart/base/kokkos.hpp>
#include <halocart/detail/base/build.hpp>

#include "base/boxes.hpp"
#include "base/emulation.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "base/vendor.hpp"

namespace halocart::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Some versions of Kokkos take device memory from a pool by default, as 4.2 to 4.4 do with CUDA.
/// MPI cannot hand such memory to another rank of the node.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
[[maybe_unused]] constexpr bool kokkos_pools_memory = true;
#else
[[maybe_unused]] constexpr bool kokkos_pools_memory = false;
#endif

void* allocate_in(Buffer::Place place, const char* label, std::size_t bytes) {
  if (fields_are_emulated()) return emulation::allocate(bytes, place == Buffer::Place::device);
  if (place != Buffer::Place::device) return Kokkos::kokkos_malloc<PinnedSpace>(label, bytes);
#ifdef HALOCART_VENDOR
  if (kokkos_pools_memory) {
    void* memory = nullptr;
    if (HALOCART_VENDOR(Malloc)(&memory, bytes) == HALOCART_VENDOR(Success)) return memory;
    static_cast<void>(HALOCART_VENDOR(GetLastError)());  // or Kokkos would find it later
    throw std::bad_alloc();
  }
#endif
  return Kokkos::kokkos_malloc<MemorySpace>(label, bytes);
}

void free_in(Buffer::Place place, void* memory) {
  if (!kokkos_running()) return;  // the process is ending, and takes the memory along
  wait_for_device(Wait::release);
  if (fields_are_emulated()) return emulation::release(memory);
  if (place != Buffer::Place::device) return Kokkos::kokkos_free<PinnedSpace>(memory);
#ifdef HALOCART_VENDOR
  if (kokkos_pools_memory) return static_cast<void>(HALOCART_VENDOR(Free)(memory));
#endif
  Kokkos::kokkos_free<MemorySpace>(memory);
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

void Buffer::reserve(const char* label, Index bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  data_ = nullptr;
  capacity_ = 0;
  std::size_t room = static_cast<std::size_t>(bytes) + cache_line;
  try {
    memory_.reset(allocate_in(place_, label, room),
                  [place = place_](void* memory) { free_in(place, memory); });
  } catch (const std::exception&) {
    fail("there is no memory for '", label, "', which needs ",
         bytes_text(static_cast<double>(bytes)), " on one rank; use fewer cells or more nodes");
  }
  ++device_counts().allocations;
  void* start = memory_.get();
  if (!fields_on_device()) ask_for_huge_pages(start, room);
  data_ = static_cast<std::byte*>(std::align(cache_line, bytes, start, room));
  capacity_ = bytes;
}

void copy_to_device(void* to, const void* from, Index bytes) {
  if (bytes == 0) return;
  queue_copy_to_device(to, from, bytes);
  wait_for_device(Wait::copy_to_device);
}

void copy_to_host(void* to, const void* from, Index bytes) {
  if (bytes == 0) return;
  queue_copy_to_host(to, from, bytes);
  wait_for_device(Wait::copy_to_host);
}

void send_to_device(void* to, const void* from, Index bytes) {
  constexpr Index smallest_ring = Index{1} << 20U;
  constexpr Index largest_ring = Index{64} << 20U;
  constexpr Index fewest_in_ring = 8;
  if (bytes == 0 || bytes > largest_ring / fewest_in_ring) return copy_to_device(to, from, bytes);
  static Buffer ring(Buffer::Place::pinned_host);
  static Index used = 0;
  ring.reserve("halocart ring", std::max(fewest_in_ring * bytes, smallest_ring));
  if (used + bytes > ring.capacity()) {
    wait_for_device(Wait::ring_full);
    used = 0;
  }
  std::memcpy(ring.data() + used, from, bytes);
  queue_copy_to_device(to, ring.data() + used, bytes);
  used += round_up(bytes, cache_line);
}

}  // namespace halocart::detail
