halocart_require(tomlplusplus libtomlplusplus-dev CONFIG)
halocart_require(CLI11 libcli11-dev CONFIG)
halocart_require(fmt libfmt-dev CONFIG)
halocart_require(muparser libmuparser-dev CONFIG)
find_library(HALOCART_CSV_LIBRARY csv)
find_path(HALOCART_CSV_INCLUDE_DIR csv.h)
if(NOT HALOCART_CSV_LIBRARY OR NOT HALOCART_CSV_INCLUDE_DIR)
  message(FATAL_ERROR "halocart's apps need libcsv. On Debian: apt-get install libcsv-dev.")
endif()

# What the driver shares with the tool. Packages are found for one directory only.
add_library(halocart_app_internals INTERFACE)
target_link_libraries(halocart_app_internals INTERFACE HDF5::HDF5 CLI11::CLI11 fmt::fmt)
file(CONFIGURE OUTPUT generated/version.hpp CONTENT "#define HALOCART_VERSION \"@PROJECT_VERSION@\"\n")
target_include_directories(halocart_app_internals SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_library(halocart_app
  clock.cpp
  driver.cpp
  fields.cpp
  loop.cpp
  recorder.cpp
  run.cpp
  saver.cpp
)
halocart_host_sources(halocart_app
  command_line.cpp
  document.cpp
  formula.cpp
  interruptions.cpp
  output_directory.cpp
  point_list.cpp
  program.cpp
  progress.cpp
  settings.cpp
  table.cpp
)
add_library(halocart::app ALIAS halocart_app)
target_include_directories(halocart_app PRIVATE ..)
target_include_directories(halocart_app SYSTEM PRIVATE ${HALOCART_CSV_INCLUDE_DIR})
if(Kokkos_ENABLE_CUDA)
  # fmt 9 turns constexpr off under nvcc, which breaks its own format checks.
  target_compile_definitions(halocart_app_internals INTERFACE FMT_USE_CONSTEXPR=1)
endif()

target_link_libraries(halocart_app
  PUBLIC halocart::halocart
  PRIVATE halocart_app_internals tomlplusplus::tomlplusplus muparser::muparser
          ${HALOCART_CSV_LIBRARY})
