# Makes halocart.pc and halocart-fortran.pc, for C and Fortran programs that an MPI's compiler
# wrapper links. Their paths to halocart are relative to their own place.

# Appends to `words` what a linker needs for these targets, files and flags.
function(halocart_add_link_words)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(item MATCHES "^MPI::|^-D|^::@|[<>]")  # the wrapper brings MPI, and no linker needs the others
      continue()
    elseif(TARGET ${item})
      get_target_property(type ${item} TYPE)
      get_target_property(imported ${item} IMPORTED)
      if(imported AND NOT type STREQUAL INTERFACE_LIBRARY)
        get_target_property(file ${item} LOCATION)
        halocart_add_link_words(${file})
      endif()
      # The other options are for the C++ compiler, which may be nvcc.
      get_property(options TARGET ${item} PROPERTY INTERFACE_LINK_OPTIONS)
      string(REGEX MATCHALL "-(pthread|[fq]i?openmp|fsanitize)[^;>]*" options "${options}")
      get_property(libraries TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      halocart_add_link_words(${options} ${libraries})
    elseif(IS_ABSOLUTE ${item})
      cmake_path(GET item PARENT_PATH directory)
      # CUDA's stub of the driver serves only for linking.
      if(item MATCHES "[.](so|dylib)" AND NOT directory MATCHES "/stubs$"
         AND NOT directory IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND words -Wl,-rpath,${directory})
      endif()
      list(APPEND words ${item})
    elseif(item MATCHES "^-")
      list(APPEND words ${item})
    else()
      list(APPEND words -l${item})
    endif()
  endforeach()
  set(words ${words} PARENT_SCOPE)
endfunction()

function(halocart_install_pkg_config)
  set(words "")
  if(BUILD_SHARED_LIBS)
    set(words [[-Wl,-rpath,${libdir}]])
  else()
    # They go into Libs, and not Libs.private, so that one line serves either kind of installation.
    set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(REMOVE_ITEM runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
    set(directories ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    list(REMOVE_ITEM directories "" ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
    list(TRANSFORM directories PREPEND -L)
    halocart_add_link_words(halocart ${directories} ${runtime})
    # A static library must come after all that use it.
    list(REVERSE words)
    list(REMOVE_DUPLICATES words)
    list(REVERSE words)
    list(TRANSFORM words REPLACE " " "\\\\ ")
  endif()
  list(JOIN words " " words)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

  set(head [[libdir=${pcfiledir}/..
includedir=${libdir}/@to_headers@

Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
]])
  set(halocart [[Name: halocart
Cflags: -I${includedir}
Libs: -L${libdir} -lhalocart @words@
]])
  set(halocart-fortran [[Name: halocart-fortran
Cflags: -I${includedir}/halocart/fortran
Libs: -L${libdir} -lhalocart_fortran -lhalocart @words@
]])
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${name}.pc CONTENT "${head}${${name}}" @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endfunction()
