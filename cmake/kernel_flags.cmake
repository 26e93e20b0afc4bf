# The flags that every kernel needs, users' too, as halocart_flags. An installed halocart works them
# out again for the project that finds it, whose compiler and CPU may be others.

include(CheckCXXCompilerFlag)
set(HALOCART_ARCH auto CACHE STRING
    "The CPU to compile for. auto: this one, unless the flags name another. any: each x86-64. Empty: no flag")

# A fused multiply-add rounds differently, and a compiler may fuse in the vector loop but not in its
# remainder; the split would then show. With errno set, sqrt keeps a loop from vectorising.
# Reordered arithmetic would show it too, and undo the exact sum. These come after CMAKE_CXX_FLAGS,
# so they overrule -ffast-math, -Ofast and Intel's default model.
set(halocart_flags -fno-fast-math -ffp-contract=off -fno-math-errno -fopenmp-simd)
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  # Its vector forms of sin, exp and the like round unlike the scalar ones.
  list(PREPEND halocart_flags -fp-model=precise -fimf-arch-consistency=true -Wno-overriding-option)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL NVHPC)
  set(halocart_flags -Kieee -Mnofma)
endif()
set(halocart_arch "${HALOCART_ARCH}")
if(halocart_arch STREQUAL "auto")
  # An active conda environment sets -march=nocona, a CPU of 2004, which is not the user's choice.
  string(REPLACE "-march=nocona" "" halocart_users_flags "${CMAKE_CXX_FLAGS}")
  set(halocart_arch native)
  if(halocart_users_flags MATCHES "-m(arch|cpu)=")
    set(halocart_arch "")
  endif()
elseif(halocart_arch STREQUAL "any")
  list(APPEND halocart_flags -DHALOCART_ANY_CPU)
  set(halocart_arch "")
endif()
if(halocart_arch)
  # It comes after CMAKE_CXX_FLAGS, and the last one counts.
  check_cxx_compiler_flag(-march=${halocart_arch} HALOCART_HAS_MARCH_${halocart_arch})
  if(HALOCART_HAS_MARCH_${halocart_arch})
    list(APPEND halocart_flags -march=${halocart_arch})
  elseif(NOT halocart_arch STREQUAL "native")
    message(FATAL_ERROR "The compiler refuses -march=${halocart_arch}; change HALOCART_ARCH.")
  endif()
endif()
# On Intel's CPUs the compilers would use half of a register of AVX-512.
check_cxx_compiler_flag(-mprefer-vector-width=512 HALOCART_HAS_VECTOR_WIDTH)
if(HALOCART_HAS_VECTOR_WIDTH AND NOT CMAKE_CXX_FLAGS MATCHES "-mprefer-vector-width=")
  list(APPEND halocart_flags -mprefer-vector-width=512)
endif()
# A project without a build type would not be optimised at all.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  list(APPEND halocart_flags -O3)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
  # Not every kernel can be vectorised, and that is no fault of its author.
  list(APPEND halocart_flags -Wno-pass-failed)
elseif(Kokkos_ENABLE_CUDA)
  list(APPEND halocart_flags --fmad=false)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Without AVX-512, g++ would remark on each kernel that it passes aligned values unlike g++ 4.5.
  list(APPEND halocart_flags -Wno-psabi)
  # A loop inside a kernel keeps the row from vectorising unless it is unrolled whole. A branch does
  # so too, unless both of its sides may be computed.
  list(APPEND halocart_flags --param=max-completely-peel-times=32
       --param=max-completely-peeled-insns=4000 --param=max-peel-branches=512)
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-ftrapping-math")
    list(APPEND halocart_flags -fno-trapping-math)
  endif()
endif()
list(TRANSFORM halocart_flags REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
