#pragma once

// Kokkos, and all that differs between its versions and back ends.

#include <type_traits>

#include <Kokkos_Core.hpp>

namespace halocart {

/// Where kernels run, and where fields live.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

namespace detail {

inline constexpr bool gpu_build = !std::is_same_v<MemorySpace, Kokkos::HostSpace>;

/// Whether the code for fields on a device is compiled. A CPU build may have it too, for tests.
#ifdef HALOCART_DEVICE_PATHS
inline constexpr bool has_device_paths = true;
#else
inline constexpr bool has_device_paths = gpu_build;
#endif

#if KOKKOS_VERSION >= 40100
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, PinnedSpace>::accessible,
              "this back end needs Kokkos 4.1 or later");

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;

}  // namespace detail
}  // namespace halocart

// Before version 13, g++ fuses complex products in vector code even with -ffp-contract=off, so a
// value would depend on where its row starts. There, a function with the mark HALOCART_UNFUSED
// stays scalar, and so does all that it calls.
#if defined(__GNUC__) && __GNUC__ < 13 && !defined(__clang__) && !defined(__CUDACC__)
#define HALOCART_FUSES_COMPLEX_PRODUCTS true
#define HALOCART_UNFUSED         \
  [[gnu::noinline, gnu::flatten, \
    gnu::optimize("no-tree-vectorize", "no-tree-slp-vectorize", "fp-contract=off")]]
#else
#define HALOCART_FUSES_COMPLEX_PRODUCTS false
#define HALOCART_UNFUSED
#endif
