halocart_require(PNG libpng-dev 1.6)

add_library(halocart_commands STATIC
  colours.cpp
  diff.cpp
  font.cpp
  inspect.cpp
  picture.cpp
  plot.cpp
  probe.cpp
  tool.cpp
)
target_include_directories(halocart_commands PRIVATE ..)
set_source_files_properties(tool.cpp PROPERTIES
  COMPILE_DEFINITIONS HALOCART_VERSION="${PROJECT_VERSION}")
target_link_libraries(halocart_commands PUBLIC halocart::app PRIVATE halocart_app_internals PNG::PNG)
