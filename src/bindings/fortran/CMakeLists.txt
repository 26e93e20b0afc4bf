add_library(halocart_fortran
  halocart.f90
  halocart_base.f90
  halocart_c.f90
  halocart_files.f90
  halocart_grids.f90
  halocart_points.f90
  halocart_reals.f90
)
add_library(halocart::fortran ALIAS halocart_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${modules})
set_target_properties(halocart_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(halocart_fortran PUBLIC $<BUILD_INTERFACE:${modules}>)
target_link_libraries(halocart_fortran PUBLIC MPI::MPI_Fortran PRIVATE halocart::halocart)
