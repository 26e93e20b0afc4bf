foreach(example heat)
  add_executable(example-${example} ${example}.cpp)
  target_link_libraries(example-${example} PRIVATE halocart::halocart)
endforeach()
