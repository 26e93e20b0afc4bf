foreach(benchmark bandwidth checkpoint heat probes scale sizes sum)
  add_executable(benchmark-${benchmark} ${benchmark}.cpp)
  target_link_libraries(benchmark-${benchmark} PRIVATE halocart::halocart)
endforeach()
target_include_directories(benchmark-scale PRIVATE ../src)

if(halocart_with_fortran)
  add_executable(benchmark-fortran-halos fortran_halos.f90)
  target_link_libraries(benchmark-fortran-halos PRIVATE halocart::fortran)
endif()

if(HALOCART_PEERS)
  add_subdirectory(peers)
endif()
