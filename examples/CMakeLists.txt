foreach(example heat tracers)
  add_executable(example-${example} ${example}.cpp)
  target_link_libraries(example-${example} PRIVATE halocart::halocart)
endforeach()
