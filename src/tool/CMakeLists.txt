find_library(HALOCART_GD_LIBRARY gd)
find_path(HALOCART_GD_INCLUDE_DIR gd.h)
if(NOT HALOCART_GD_LIBRARY OR NOT HALOCART_GD_INCLUDE_DIR)
  message(FATAL_ERROR "The halocart tool needs libgd. On Debian: apt-get install libgd-dev. Elsewhere, "
                      "add its prefix to CMAKE_PREFIX_PATH, or build the library alone with -DHALOCART_APPS=OFF.")
endif()

add_library(halocart_commands STATIC)
halocart_sources(halocart_commands doctor
  doctor.cpp
  doctor_ranks.cpp
)
halocart_sources(halocart_commands commands HOST_ONLY
  chart.cpp
  colours.cpp
  diff.cpp
  doctor_messages.cpp
  examination.cpp
  inspect.cpp
  picture.cpp
  plot.cpp
  plot_line.cpp
  plot_log.cpp
  plot_slice.cpp
  probe.cpp
  sampling.cpp
  tool.cpp
)
target_include_directories(halocart_commands PRIVATE ..)
target_include_directories(halocart_commands SYSTEM PRIVATE ${HALOCART_GD_INCLUDE_DIR})
target_link_libraries(halocart_commands PUBLIC halocart::app PRIVATE halocart_app_internals halocart::csv
                      ${HALOCART_GD_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
