# The flags of the project's own build.

include(cmake/kernel_flags.cmake)

set(halocart_nvcc FALSE)
if(Kokkos_ENABLE_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(halocart_nvcc TRUE)
endif()

# These reach the project's own targets only: they are properties of this directory.
set(warnings -Wall -Wextra -Wshadow)
if(NOT Kokkos_ENABLE_CUDA)
  list(APPEND warnings -Wpedantic -Wconversion -Wno-sign-conversion)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>"
                    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-std=f2018>")
if(HALOCART_SANITIZE)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-fcheck=bounds,do,pointer>")
endif()
if(HALOCART_WERROR)
  add_compile_options(-Werror)
  if(halocart_nvcc)
    # nvcc only warns of a host call in device code, which then computes garbage.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--Werror=all-warnings>)
  endif()
endif()
