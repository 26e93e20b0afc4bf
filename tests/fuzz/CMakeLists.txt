# Programs for scripts/fuzz.sh. In other builds they are tests, on the inputs in inputs/: seeds, and
# all that has ever made a target fail.
foreach(target config point_list metadata)
  add_executable(fuzz-${target})
  halocart_host_sources(fuzz-${target} main.cpp)
  target_sources(fuzz-${target} PRIVATE ${target}.cpp)
  target_include_directories(fuzz-${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz-${target} PRIVATE halocart::app HDF5::HDF5)
  set_target_properties(fuzz-${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(HALOCART_FUZZ)
    target_compile_definitions(fuzz-${target} PRIVATE HALOCART_FUZZ)
    target_link_options(fuzz-${target} PRIVATE -fsanitize=fuzzer)
  else()
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${target}/*)
    add_test(NAME fuzz/${target} COMMAND fuzz-${target} ${inputs})
    set_tests_properties(fuzz/${target} PROPERTIES TIMEOUT 60
                         ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:max_allocation_size_mb=256)
  endif()
endforeach()
