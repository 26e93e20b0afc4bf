#pragma once

// What each compiler must be told, so that a kernel and all that it calls become one vector loop.

#include <halocart/base/kokkos.hpp>
#include <halocart/detail/base/build.hpp>

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && !defined(__NVCOMPILER)
#define HALOCART_GCC
#endif

// HALOCART_TILE_LOOP marks a function that holds a loop. HALOCART_VECTOR_ROW marks that loop, and
// HALOCART_COUNTED_ROW also sets `lanes` to the points that it computes at once, or leaves it 0
// where the compiler does not tell.
#if defined(__SANITIZE_ADDRESS__) || defined(__CUDACC__)
// With a sanitizer a kernel branches at every access, so inlining and vectorising it would only
// slow the build.
#define HALOCART_TILE_LOOP [[gnu::noinline]]
#define HALOCART_VECTOR_ROW
#define HALOCART_COUNTED_ROW
#elif defined(HALOCART_GCC)
// At -O2 the loops inside a kernel would not be unrolled. Before g++ 12 that attribute drops other
// flags.
#if defined(__OPTIMIZE__) && __GNUC__ >= 12
#define HALOCART_TILE_LOOP [[gnu::noinline, gnu::flatten, gnu::optimize("O3")]]
#else
#define HALOCART_TILE_LOOP [[gnu::noinline, gnu::flatten]]
#endif
#define HALOCART_VECTOR_ROW _Pragma("omp simd")
// Each lane has a copy of the variable, and this counts the copies. The compiler works that out, so
// it costs nothing.
#pragma omp declare reduction(halocart_lanes:int : ++omp_out)
#define HALOCART_COUNTED_ROW _Pragma("omp simd reduction(halocart_lanes : lanes)")
#else
#define HALOCART_TILE_LOOP [[gnu::noinline, gnu::flatten]]
#define HALOCART_VECTOR_ROW _Pragma("omp simd")
#define HALOCART_COUNTED_ROW HALOCART_VECTOR_ROW
#endif

// A clone for constant arguments would gain nothing, and compile the kernel once more.
#if defined(HALOCART_GCC) && !defined(HALOCART_ANY_CPU)
#define HALOCART_FAST_LOOP [[gnu::noclone]] HALOCART_TILE_LOOP
#else
#define HALOCART_FAST_LOOP HALOCART_FOR_EACH_CPU HALOCART_TILE_LOOP
#endif

// For the functions between a loop and the kernel. Through one that is always inlined, g++ 12 meets
// the kernel too late to flatten it, and may leave a call. clang flattens only one level.
#ifdef HALOCART_GCC
#define HALOCART_CALLS_KERNEL inline
#elif defined(__clang__)
#define HALOCART_CALLS_KERNEL [[gnu::flatten]] KOKKOS_FORCEINLINE_FUNCTION
#else
#define HALOCART_CALLS_KERNEL KOKKOS_FORCEINLINE_FUNCTION
#endif

#if HALOCART_FUSES_COMPLEX_PRODUCTS && !defined(__SANITIZE_ADDRESS__)
#define HALOCART_GUARDED_LOOP HALOCART_UNFUSED
#else
#define HALOCART_GUARDED_LOOP HALOCART_TILE_LOOP
#endif
