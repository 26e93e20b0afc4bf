#pragma once

// Stores that pass the cache by. An ordinary store first reads the line that it overwrites, which
// is a third of a heat step's memory traffic.

#include <cstring>

#include <halocart/detail/base/build.hpp>

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIPCC__)
#define HALOCART_STREAMING_STORES
#endif

namespace halocart::detail {

#ifdef HALOCART_STREAMING_STORES

inline constexpr bool has_streaming_stores = true;

// Built-ins, since <immintrin.h> would slow the compilation of every user's file.
#if defined(__AVX512F__)
using StreamedWord [[gnu::vector_size(64), gnu::may_alias]] = long long;
#elif defined(__AVX__)
using StreamedWord [[gnu::vector_size(32), gnu::may_alias]] = long long;
#else
using StreamedWord [[gnu::vector_size(16), gnu::may_alias]] = long long;
#endif

/// Copies whole cache lines between aligned addresses.
template <int Bytes>
[[gnu::always_inline]] inline void stream(void* to, const void* from) {
  auto* target = static_cast<StreamedWord*>(to);
  const auto* source = static_cast<const StreamedWord*>(from);
  for (unsigned n = 0; n < Bytes / sizeof(StreamedWord); ++n) {
#if defined(__clang__)
    __builtin_nontemporal_store(source[n], target + n);
#elif defined(__SANITIZE_ADDRESS__)
    target[n] =
        source[n];  // g++'s sanitizers see neither the address nor the alignment of those below
#elif defined(__AVX512F__)
    __builtin_ia32_movntdq512(target + n, source[n]);
#elif defined(__AVX__)
    __builtin_ia32_movntdq256(target + n, source[n]);
#else
    __builtin_ia32_movntdq(target + n, source[n]);
#endif
  }
}

/// Makes the streamed lines visible to other threads and to MPI.
inline void end_streaming() { __builtin_ia32_sfence(); }

#else

inline constexpr bool has_streaming_stores = false;

template <int Bytes>
inline void stream(void* to, const void* from) {
  std::memcpy(to, from, Bytes);
}
inline void end_streaming() {}

#endif

}  // namespace halocart::detail
