add_executable(benchmark-bandwidth bandwidth.cpp)
target_link_libraries(benchmark-bandwidth PRIVATE halocart::halocart)
if(NOT HALOCART_ALL_BENCHMARKS)
  return()
endif()

foreach(benchmark background checkpoint heat kernels overlap particles probes program resample scale
                  sizes solver sum tuner)
  add_executable(benchmark-${benchmark} ${benchmark}.cpp)
  target_link_libraries(benchmark-${benchmark} PRIVATE halocart::halocart)
endforeach()
target_include_directories(benchmark-program PRIVATE ../examples)
target_include_directories(benchmark-scale PRIVATE ../src)
target_include_directories(benchmark-tuner PRIVATE ../src)

if(halocart_with_fortran)
  add_executable(benchmark-fortran-halos fortran_halos.f90)
  target_link_libraries(benchmark-fortran-halos PRIVATE halocart::fortran)
endif()

if(HALOCART_PEERS)
  add_subdirectory(peers)
elseif(HALOCART_PEER_HEADERS)
  # Never built: it gives scripts/lint.sh the compile commands, with the headers that it has fetched.
  file(GLOB sources CONFIGURE_DEPENDS peers/*.cpp)
  file(GLOB petsc ${HALOCART_PEER_HEADERS}/usr/lib/petscdir/*/*/include
                  ${HALOCART_PEER_HEADERS}/usr/share/petsc/*/include)
  add_library(peers-for-lint OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(peers-for-lint PRIVATE halocart::halocart)
  target_include_directories(peers-for-lint SYSTEM PRIVATE ${petsc} ${HALOCART_PEER_HEADERS}/include
                             ${HALOCART_PEER_HEADERS}/usr/include/hypre)
  target_compile_definitions(peers-for-lint PRIVATE AMREX_SPACEDIM=3)
  target_compile_options(peers-for-lint PRIVATE -fopenmp)
endif()
