foreach(benchmark checkpoint heat probes)
  add_executable(benchmark-${benchmark} ${benchmark}.cpp)
  target_link_libraries(benchmark-${benchmark} PRIVATE halocart::halocart)
endforeach()
