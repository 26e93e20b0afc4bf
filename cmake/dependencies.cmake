# Finds MPI, Kokkos and parallel HDF5, and checks that they belong together.

# halocart_require(NAME PACKAGE [find_package arguments]): names the Debian package that is missing.
macro(halocart_require name package)
  find_package(${name} ${ARGN})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "halocart needs ${name}. On Debian: apt-get install ${package}. "
                        "Elsewhere, add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endmacro()

set(MPI_CXX_SKIP_MPICXX ON)
halocart_require(MPI libopenmpi-dev 3.0 COMPONENTS CXX)
if(NOT DEFINED CMAKE_CXX_EXTENSIONS)
  set(CMAKE_CXX_EXTENSIONS OFF)  # Kokkos would insist on it, with a warning
endif()
halocart_require(Kokkos libtrilinos-kokkos-dev CONFIG)

# The target in Debian's Kokkos 3.4 names an include directory that does not exist.
if(TARGET trilinos_kokkoscore)
  find_path(HALOCART_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp HINTS ${Kokkos_INSTALL_DIR}/include/trilinos
            REQUIRED)
  set_target_properties(Kokkos::kokkos PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES ${HALOCART_KOKKOS_INCLUDE_DIR})
endif()

# Debian installs one HDF5 for each MPI, under the suffix that the MPI's own programs have.
if(MPI_EXECUTABLE_SUFFIX AND NOT HDF5_ROOT)
  find_program(HDF5_C_COMPILER_EXECUTABLE h5pcc${MPI_EXECUTABLE_SUFFIX})
endif()
# FindHDF5 tests HDF5's compiler wrapper in the build directory, and the wrapper fails on a path with
# a space. The plain search that follows then needs the wrapper's directories.
if(CMAKE_CURRENT_BINARY_DIR MATCHES " " AND NOT HDF5_ROOT)
  find_program(HDF5_C_COMPILER_EXECUTABLE h5pcc)
  execute_process(COMMAND ${HDF5_C_COMPILER_EXECUTABLE} -show OUTPUT_VARIABLE halocart_command
                  ERROR_QUIET)
  string(REGEX MATCHALL " -[IL][^ \n]+" halocart_directories "${halocart_command}")
  list(TRANSFORM halocart_directories REPLACE "^ -[IL]" "")
  list(APPEND CMAKE_INCLUDE_PATH ${halocart_directories})
  list(APPEND CMAKE_LIBRARY_PATH ${halocart_directories})
endif()
set(HDF5_PREFER_PARALLEL ON)
halocart_require(HDF5 libhdf5-openmpi-dev 1.10.7 COMPONENTS C)

include(CheckSymbolExists)
include(CheckCXXSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_QUIET ON)
# Not HDF5_IS_PARALLEL, which a CMake that is older than HDF5 2 leaves unset for it.
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HALOCART_PARALLEL_HDF5)
unset(CMAKE_REQUIRED_INCLUDES)  # they may hold the mpi.h of another MPI
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h HALOCART_OPEN_MPI)
cmake_pop_check_state()

if(NOT HALOCART_PARALLEL_HDF5)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial, and halocart needs a parallel "
                      "one. On Debian: apt-get install libhdf5-openmpi-dev. Elsewhere, set "
                      "HDF5_ROOT. Then configure in a new directory.")
endif()

# What an installed halocart compares with the project that finds it.
if(HALOCART_OPEN_MPI)
  set(halocart_mpi "Open MPI")
  set(halocart_mpi_suffix .openmpi)
  set(halocart_mpi_packages "libopenmpi-dev libhdf5-openmpi-dev")
else()
  set(halocart_mpi "the MPICH family")
  set(halocart_mpi_suffix .mpich)
  set(halocart_mpi_packages "libmpich-dev libhdf5-mpich-dev")
endif()
list(JOIN Kokkos_DEVICES ", " halocart_kokkos)
set(halocart_kokkos "Kokkos ${Kokkos_VERSION} (${halocart_kokkos})")

# Open MPI and the MPICH family link against each other without complaint, and then crash or run as
# separate one-rank jobs.
function(halocart_check_mpi_family what is_open_mpi way_out)
  if((is_open_mpi AND NOT HALOCART_OPEN_MPI) OR (HALOCART_OPEN_MPI AND NOT is_open_mpi))
    message(FATAL_ERROR "${what} belongs to another MPI than ${MPI_CXX_COMPILER}. On Debian, "
                        "choose all of them with -DMPI_EXECUTABLE_SUFFIX=.openmpi or .mpich. "
                        "Elsewhere, set ${way_out}. Then configure in a new directory.")
  endif()
endfunction()

# Where HDF5 has a CMake file of its own, the second list names targets, and the first the file.
foreach(halocart_library IN LISTS HDF5_C_LIBRARY HDF5_C_LIBRARIES)
  if(halocart_library MATCHES "libhdf5[^/]*$" AND EXISTS "${halocart_library}")
    file(STRINGS "${halocart_library}" halocart_symbol REGEX "^_?ompi_mpi_" LIMIT_COUNT 1)
    halocart_check_mpi_family("${halocart_library}" "${halocart_symbol}" HDF5_ROOT)
    break()
  endif()
endforeach()

# Other launchers, such as srun, serve either family.
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE halocart_launcher
                ERROR_QUIET TIMEOUT 20)
if(halocart_launcher MATCHES "OpenRTE|Open MPI")
  halocart_check_mpi_family("${MPIEXEC_EXECUTABLE}" TRUE MPIEXEC_EXECUTABLE)
elseif(halocart_launcher MATCHES "HYDRA")
  halocart_check_mpi_family("${MPIEXEC_EXECUTABLE}" FALSE MPIEXEC_EXECUTABLE)
endif()

find_package(Threads REQUIRED)
