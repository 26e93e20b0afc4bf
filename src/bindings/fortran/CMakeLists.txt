# fypp turns each template into a module. c_header.py lets halocart_c read the two C headers.
set(headers ${PROJECT_SOURCE_DIR}/include/halocart/halocart.h ${CMAKE_CURRENT_SOURCE_DIR}/support.h)
add_library(halocart_fortran)
foreach(part "" _base _c _checkpoints _fields _grids _halos _points _series _solvers _totals _user_values)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/halocart${part}.fypp)
  add_custom_command(OUTPUT halocart${part}.f90
    COMMAND ${CMAKE_COMMAND} -E env PYTHONDONTWRITEBYTECODE=1
            ${HALOCART_FYPP} -M ${CMAKE_CURRENT_SOURCE_DIR} -m c_header ${template} halocart${part}.f90
    DEPENDS ${template} common.fypp c_header.py ${headers} VERBATIM)
  target_sources(halocart_fortran PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/halocart${part}.f90)
endforeach()
add_library(halocart::fortran ALIAS halocart_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${modules})
set_target_properties(halocart_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(halocart_fortran PUBLIC $<BUILD_INTERFACE:${modules}>)
target_link_libraries(halocart_fortran PUBLIC MPI::MPI_Fortran PRIVATE halocart::halocart)
