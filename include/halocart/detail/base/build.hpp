#pragma once

// What every file needs to know of the compiler and the back end.

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error "With -ffast-math or its parts, halocart's results would depend on the split; leave it out."
#endif

// For functions that kernels call too, in files that need no more of Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HALOCART_EVERYWHERE __attribute__((host, device))
#else
#define HALOCART_EVERYWHERE
#endif
#define HALOCART_INLINE_EVERYWHERE HALOCART_EVERYWHERE __attribute__((always_inline)) inline

// HALOCART_ARCH=any: a function with this mark is compiled for three generations of x86-64, and the
// program picks one when it starts.
#if defined(HALOCART_ANY_CPU) && defined(__x86_64__)
#define HALOCART_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define HALOCART_FOR_EACH_CPU
#endif

namespace halocart::detail {

inline constexpr int cache_line = 64;

/// Whether fields count as out of the host's reach: in a GPU build, or where one is emulated.
bool fields_on_device();

}  // namespace halocart::detail
