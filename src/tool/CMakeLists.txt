halocart_require(PNG libpng-dev 1.6)
find_package(Threads REQUIRED)

add_library(halocart_commands STATIC)
halocart_sources(halocart_commands doctor
  doctor.cpp
  doctor_ranks.cpp
)
halocart_sources(halocart_commands commands HOST_ONLY
  colours.cpp
  diff.cpp
  doctor_messages.cpp
  examination.cpp
  font.cpp
  inspect.cpp
  picture.cpp
  plot.cpp
  probe.cpp
  tool.cpp
)
target_include_directories(halocart_commands PRIVATE ..)
target_link_libraries(halocart_commands PUBLIC halocart::app PRIVATE halocart_app_internals PNG::PNG
                      Threads::Threads ${CMAKE_DL_LIBS})
