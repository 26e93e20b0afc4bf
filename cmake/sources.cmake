# halocart_sources(TARGET GROUP [HOST_ONLY] FILE...) adds a group of C++ files to a target.
#
# Most of a small file's compile time goes into the headers that all files share, so a group is
# compiled as one file that includes the others. Names in anonymous namespaces must therefore differ
# within a group. CMake's own unity build would not do: it leaves out files with options of their
# own, and its absolute paths keep ccache from serving a second checkout.
#
# HOST_ONLY says that the files include no Kokkos header. It keeps them away from nvcc, which is
# several times slower, and fails on toml++ 3.3.
function(halocart_sources target group)
  cmake_parse_arguments(PARSE_ARGV 2 given HOST_ONLY "" "")
  set(files ${given_UNPARSED_ARGUMENTS})
  set_property(DIRECTORY APPEND PROPERTY halocart_grouped ${files})
  if(HALOCART_UNITY)
    set(content "")
    foreach(file IN LISTS files)
      string(APPEND content "#include \"${file}\"\n")
    endforeach()
    set(files ${CMAKE_CURRENT_BINARY_DIR}/${group}_group.cpp)
    file(CONFIGURE OUTPUT ${files} CONTENT "${content}")
    set_source_files_properties(${files} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  target_sources(${target} PRIVATE ${files})
  if(given_HOST_ONLY AND halocart_nvcc)
    set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS --host-only)
  endif()
endfunction()
