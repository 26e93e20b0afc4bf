# Compiler flags: those that every kernel needs, users' too, and the project's own warnings.

include(CheckCXXCompilerFlag)

add_library(halocart_kernel_flags INTERFACE)
target_compile_features(halocart_kernel_flags INTERFACE cxx_std_20)

# A fused multiply-add rounds differently, and a compiler may fuse in the vector loop but not in its
# remainder; the split would then show. With errno set, sqrt keeps a loop from vectorising.
set(host_flags -ffp-contract=off -fno-math-errno -fopenmp-simd)
if(HALOCART_ARCH)
  check_cxx_compiler_flag(-march=${HALOCART_ARCH} HALOCART_HAS_MARCH_${HALOCART_ARCH})
  if(HALOCART_HAS_MARCH_${HALOCART_ARCH})
    list(APPEND host_flags -march=${HALOCART_ARCH})
  elseif(NOT HALOCART_ARCH STREQUAL native)
    message(FATAL_ERROR "The compiler refuses -march=${HALOCART_ARCH}; change HALOCART_ARCH.")
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Not every kernel can be vectorised, and that is no fault of its author.
  list(APPEND host_flags -Wno-pass-failed)
elseif(Kokkos_ENABLE_CUDA)
  list(APPEND host_flags --fmad=false)
endif()
target_compile_options(halocart_kernel_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")
target_compile_definitions(halocart_kernel_flags INTERFACE
  $<$<BOOL:${HALOCART_CHECKED}>:HALOCART_CHECKED>
  $<$<BOOL:${HALOCART_DEVICE_PATHS}>:HALOCART_DEVICE_PATHS>)

if(HALOCART_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(halocart_kernel_flags INTERFACE ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(halocart_kernel_flags INTERFACE ${sanitizers})
endif()

set(halocart_nvcc FALSE)
if(Kokkos_ENABLE_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(halocart_nvcc TRUE)
endif()

# Adds sources that include no Kokkos header, and keeps them away from nvcc. It is several times
# slower, and fails on toml++ 3.3.
function(halocart_host_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(halocart_nvcc)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS --host-only)
  endif()
endfunction()

# These reach the project's own targets only: they are properties of this directory.
add_compile_options(-Wall -Wextra -Wshadow)
if(NOT Kokkos_ENABLE_CUDA)
  add_compile_options(-Wpedantic -Wconversion -Wno-sign-conversion)
endif()
if(HALOCART_WERROR)
  add_compile_options(-Werror)
  if(halocart_nvcc)
    # nvcc only warns of a host call in device code, which then computes garbage.
    add_compile_options(--Werror=all-warnings)
  endif()
endif()
