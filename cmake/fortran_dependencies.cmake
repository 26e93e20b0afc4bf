# Finds what halocart::fortran needs. Where that is missing, halocart_fortran_problem says so.

set(halocart_fortran_problem "")
get_property(halocart_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(NOT Fortran IN_LIST halocart_languages)
  string(CONCAT halocart_fortran_problem
         "halocart::fortran needs a Fortran compiler (on Debian: apt-get install gfortran), and "
         "Fortran among the LANGUAGES of a project that uses it.")
  return()
endif()

# It must be the MPI that was found for C++.
find_package(MPI QUIET COMPONENTS CXX Fortran)
if(NOT MPI_Fortran_FOUND)
  string(CONCAT halocart_fortran_problem
         "halocart::fortran needs an MPI with Fortran bindings that this compiler can use, "
         "${CMAKE_Fortran_COMPILER}. On Debian: apt-get install gfortran libopenmpi-dev.")
  return()
endif()
string(REGEX MATCH "libmpi_(mpifh|usempi)" halocart_open_mpi "${MPI_Fortran_LIBRARIES}")
if(halocart_open_mpi OR MPI_Fortran_LIBRARIES MATCHES "libmpi(ch)?fort")
  halocart_check_mpi_family("${MPI_Fortran_COMPILER}" "${halocart_open_mpi}" MPI_Fortran_COMPILER)
endif()
