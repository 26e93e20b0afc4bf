# The Python package: the extension module, and what its kernels are compiled with. It is put
# together in python/halocart of the build directory, where the tests use it.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

set(package ${PROJECT_BINARY_DIR}/python/halocart)
nanobind_add_module(halocart_python NB_SUPPRESS_WARNINGS NOMINSIZE)  # nvcc has no -Os
halocart_sources(halocart_python module
  fields.cpp
  files.cpp
  grids.cpp
  job.cpp
  kernels.cpp
  maths.cpp
  module.cpp
  probes.cpp
  programs.cpp
  solver.cpp
  stored.cpp
)
target_include_directories(halocart_python PRIVATE ../..)
target_link_libraries(halocart_python PRIVATE halocart HDF5::HDF5 ${CMAKE_DL_LIBS})
# A kernel links against the module, and by this name finds the one that is loaded.
target_link_options(halocart_python PRIVATE LINKER:-soname,halocart_core)
set_target_properties(halocart_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET nanobind-static PROPERTY COMPILE_OPTIONS
             -w -fno-strict-aliasing $<$<BOOL:${halocart_nvcc}>:--host-only>)

# One word of the command in each line. The first line only tells compilers and libraries apart.
separate_arguments(command NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
set(interface "$<TARGET_PROPERTY:halocart,INTERFACE")
set(includes "$<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>"
             "$<TARGET_PROPERTY:MPI::MPI_CXX,INTERFACE_INCLUDE_DIRECTORIES>")
list(JOIN includes "$<SEMICOLON>" includes)
list(APPEND command -std=c++20 -O3 -DNDEBUG -fPIC -shared -w "$<JOIN:${interface}_COMPILE_OPTIONS>,\n>"
     "-D$<JOIN:${interface}_COMPILE_DEFINITIONS>,\n-D>" "-I$<JOIN:${includes},\n-I>")
if(halocart_nvcc)
  list(APPEND command -cudart none)  # the module has brought CUDA's runtime
endif()
list(JOIN command "\n" command)
file(GENERATE OUTPUT ${package}/compiler.txt CONTENT
     "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, ${halocart_kokkos}\n${CMAKE_CXX_COMPILER}\n${command}\n"
     CONDITION $<COMPILE_LANGUAGE:CXX>)

file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/halocart/*.*)
foreach(source IN LISTS modules ITEMS ${PROJECT_SOURCE_DIR}/include)
  cmake_path(GET source FILENAME name)
  file(MAKE_DIRECTORY ${package})
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS halocart_python LIBRARY DESTINATION halocart)
  install(FILES ${package}/compiler.txt DESTINATION halocart)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION halocart)
endif()
