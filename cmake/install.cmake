# A package that can be moved: all its paths are relative to where it lies.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/halocart)

# How a library or program names its own directory, to find the libraries from there.
if(APPLE)
  set(own_directory @loader_path)
else()
  set(own_directory $ORIGIN)
endif()

# Each part has a file of its own, so that a project needs only the libraries of those that it uses.
set(halocart_parts "")
function(halocart_install_part part target includes)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${own_directory})
  install(TARGETS ${target} EXPORT halocart-${part} INCLUDES DESTINATION ${includes})
  install(EXPORT halocart-${part} NAMESPACE halocart:: DESTINATION ${package_directory})
  set(halocart_parts ${halocart_parts} ${part} PARENT_SCOPE)
endfunction()

include(cmake/pkg_config.cmake)

halocart_install_pkg_config(halocart)
halocart_install_part(library halocart ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/halocart TYPE INCLUDE PATTERN tool EXCLUDE)
if(halocart_with_driver)
  halocart_install_part(app halocart_app ${CMAKE_INSTALL_INCLUDEDIR})
endif()
if(halocart_with_fortran)
  halocart_install_part(fortran halocart_fortran ${CMAKE_INSTALL_INCLUDEDIR}/halocart/fortran)
  halocart_install_pkg_config(halocart-fortran)
  get_target_property(modules halocart_fortran Fortran_MODULE_DIRECTORY)
  install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/halocart/fortran)
endif()

if(HALOCART_APPS)
  set(programs halocart-euler halocart-flow halocart-heat halocart-wave halocart-tool)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH ${own_directory}/${to_libraries})
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs})
  install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/halocart)
endif()
install(DIRECTORY examples/existing_code examples/starter examples/tutorial
        DESTINATION ${CMAKE_INSTALL_DATADIR}/halocart/examples PATTERN build EXCLUDE PATTERN out EXCLUDE)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
# The manual links to the examples and the headers.
install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE PATTERN out EXCLUDE
        REGEX examples/CMakeLists.txt EXCLUDE)
install(DIRECTORY apps/heat DESTINATION ${CMAKE_INSTALL_DOCDIR}/apps)
install(DIRECTORY include TYPE DOC PATTERN tool EXCLUDE)

configure_file(cmake/halocart-config.cmake.in halocart-config.cmake @ONLY)
write_basic_package_version_file(halocart-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/halocart-config.cmake
              ${PROJECT_BINARY_DIR}/halocart-config-version.cmake
              cmake/app_dependencies.cmake cmake/dependencies.cmake cmake/fortran_dependencies.cmake
              cmake/kernel_flags.cmake
        DESTINATION ${package_directory})
