foreach(app euler flow heat wave)
  add_executable(halocart-${app} ${app}/${app}.cpp)
  target_link_libraries(halocart-${app} PRIVATE halocart::app)
endforeach()

# The library has the target name `halocart`.
add_executable(halocart-tool halocart/halocart.cpp)
target_link_libraries(halocart-tool PRIVATE halocart_commands)
set_target_properties(halocart-tool PROPERTIES OUTPUT_NAME halocart)

# What scripts/quickstart.sh runs. As one target, make builds the two side by side.
add_custom_target(quickstart)
add_dependencies(quickstart halocart-heat halocart-tool)
