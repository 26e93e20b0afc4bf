#pragma once

namespace halocart::detail {

#ifdef HALOCART_CHECKED
inline constexpr bool checked = true;
#else
inline constexpr bool checked = false;
#endif

inline constexpr int cache_line = 64;

}  // namespace halocart::detail
