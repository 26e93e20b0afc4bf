foreach(app heat wave)
  add_executable(halocart-${app} ${app}/${app}.cpp)
  target_link_libraries(halocart-${app} PRIVATE halocart::app)
endforeach()
