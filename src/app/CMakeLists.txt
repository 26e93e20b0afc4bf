# What the driver shares with the tool.
add_library(halocart_app_internals INTERFACE)
target_link_libraries(halocart_app_internals INTERFACE HDF5::HDF5 CLI11::CLI11 fmt::fmt)

add_library(halocart_app)
halocart_sources(halocart_app run
  fields.cpp
  loop.cpp
  recorder.cpp
  run.cpp
  walls.cpp
)
halocart_sources(halocart_app program HOST_ONLY
  clock.cpp
  command_line.cpp
  driver.cpp
  interruptions.cpp
  directory_lock.cpp
  output_directory.cpp
  program.cpp
  progress.cpp
  retention.cpp
  run_record.cpp
  saver.cpp
)
halocart_sources(halocart_app config HOST_ONLY
  cadence.cpp
  chosen_fields.cpp
  config_limits.cpp
  document.cpp
  formula.cpp
  point_list.cpp
  settings.cpp
  table.cpp
)
add_library(halocart::app ALIAS halocart_app)
target_include_directories(halocart_app PRIVATE ..)
set_target_properties(halocart_app PROPERTIES EXPORT_NAME app)
if(Kokkos_ENABLE_CUDA)
  # fmt 9 turns constexpr off under nvcc, which breaks its own format checks.
  target_compile_definitions(halocart_app_internals INTERFACE FMT_USE_CONSTEXPR=1)
endif()

target_link_libraries(halocart_app
  PUBLIC halocart::halocart
  PRIVATE $<BUILD_INTERFACE:halocart_app_internals> fmt::fmt tomlplusplus::tomlplusplus
          muparser::muparser halocart::csv)
