# The flags that every kernel needs, users' too, as halocart_flags. An installed halocart works them
# out again for the project that finds it, whose compiler and CPU may be others.

include(CheckCXXCompilerFlag)
set(HALOCART_ARCH native CACHE STRING "The CPU to compile for; empty for the compiler's default")

# A fused multiply-add rounds differently, and a compiler may fuse in the vector loop but not in its
# remainder; the split would then show. With errno set, sqrt keeps a loop from vectorising.
set(halocart_flags -ffp-contract=off -fno-math-errno -fopenmp-simd)
if(HALOCART_ARCH AND NOT CMAKE_CXX_FLAGS MATCHES "-m(arch|cpu)=")
  check_cxx_compiler_flag(-march=${HALOCART_ARCH} HALOCART_HAS_MARCH_${HALOCART_ARCH})
  if(HALOCART_HAS_MARCH_${HALOCART_ARCH})
    list(APPEND halocart_flags -march=${HALOCART_ARCH})
  elseif(NOT HALOCART_ARCH STREQUAL native)
    message(FATAL_ERROR "The compiler refuses -march=${HALOCART_ARCH}; change HALOCART_ARCH.")
  endif()
endif()
# A project without a build type would not be optimised at all.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  list(APPEND halocart_flags -O3)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Not every kernel can be vectorised, and that is no fault of its author.
  list(APPEND halocart_flags -Wno-pass-failed)
elseif(Kokkos_ENABLE_CUDA)
  list(APPEND halocart_flags --fmad=false)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Without AVX-512, g++ would remark on each kernel that it passes aligned values unlike g++ 4.5.
  list(APPEND halocart_flags -Wno-psabi)
endif()
list(TRANSFORM halocart_flags REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
