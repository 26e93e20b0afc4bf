# `cpack` makes a Debian package. The `package` preset builds one that runs on any CPU.

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The halocart authors")
string(CONCAT CPACK_DEBIAN_PACKAGE_DESCRIPTION
       "A library for C++, C and Fortran that exchanges halos, runs stencils, samples\n"
       "probes and writes checkpoints, with the same bits on any number of ranks.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)

# Beside the shared libraries: the launcher, and what a project needs to build on halocart.
if(HALOCART_OPEN_MPI)
  set(needs libopenmpi-dev openmpi-bin libhdf5-openmpi-dev)
else()
  set(needs libmpich-dev mpich libhdf5-mpich-dev)
endif()
if(TARGET trilinos_kokkoscore)
  list(APPEND needs libtrilinos-kokkos-dev)
endif()
if(halocart_with_driver AND NOT BUILD_SHARED_LIBS)
  list(APPEND needs libtomlplusplus-dev libcli11-dev libfmt-dev libmuparser-dev libcsv-dev)
endif()
list(JOIN needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, gfortran, make, pkgconf")

include(CPack)
