foreach(benchmark bandwidth checkpoint heat probes scale sizes sum)
  add_executable(benchmark-${benchmark} ${benchmark}.cpp)
  target_link_libraries(benchmark-${benchmark} PRIVATE halocart::halocart)
endforeach()
target_include_directories(benchmark-scale PRIVATE ../src)

if(HALOCART_PEERS)
  add_subdirectory(peers)
endif()
