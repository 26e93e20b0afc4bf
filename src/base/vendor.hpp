#pragma once

// HIP's calls are CUDA's under another prefix. With other back ends the macro is not defined.

#include <halocart/base/kokkos.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#define HALOCART_VENDOR(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define HALOCART_VENDOR(name) hip##name
#endif
