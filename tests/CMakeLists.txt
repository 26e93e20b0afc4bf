halocart_require(GTest "libgtest-dev libgmock-dev" CONFIG)
halocart_require(rapidcheck librapidcheck-dev CONFIG)
find_program(Python_EXECUTABLE python3 HINTS /usr/bin DOC "A Python with pytest, h5py, xarray and VTK" REQUIRED)

function(halocart_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE halocart::app GTest::gmock)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

halocart_test_program(serial-tests)
halocart_sources(serial-tests serial HOST_ONLY
  base/math_test.cpp
  geometry/owners_test.cpp
  geometry/split_test.cpp
  geometry/weights_test.cpp
  runtime/device_choice_test.cpp
  stencil/exact_sum_test.cpp
  stencil/tiling_test.cpp
  stencil/skew_test.cpp
  stencil/tuner_test.cpp
  io/log_test.cpp
  io/slabs_test.cpp
  solver/coarsening_test.cpp
  app/point_list_test.cpp
)
target_link_libraries(serial-tests PRIVATE rapidcheck GTest::gtest_main HDF5::HDF5)
add_test(NAME serial COMMAND serial-tests)
set_tests_properties(serial PROPERTIES TIMEOUT 120 ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

halocart_test_program(mpi-tests)
target_link_libraries(mpi-tests PRIVATE HDF5::HDF5)
halocart_sources(mpi-tests field
  base/waits_test.cpp
  grid/grid_test.cpp
  field/field_test.cpp
  field/halo_test.cpp
  field/modify_test.cpp
  field/wall_test.cpp
  field/wrap_test.cpp
)
halocart_sources(mpi-tests stencil
  stencil/advance_test.cpp
  stencil/apply_test.cpp
  stencil/device_test.cpp
  stencil/reduce_test.cpp
  solver/poisson_test.cpp
)
halocart_sources(mpi-tests program
  program/program_test.cpp
  program/random_programs_test.cpp
)
halocart_sources(mpi-tests arguments_and_files
  field/resample_test.cpp
  field/robin_test.cpp
  io/background_test.cpp
  io/components_test.cpp
  stencil/schemes_test.cpp
  stencil/shapes_test.cpp
  stencil/tables_test.cpp
)
halocart_sources(mpi-tests particles_and_solvers
  io/particle_files_test.cpp
  particles/particles_test.cpp
  particles/property_test.cpp
  solver/krylov_test.cpp
  solver/materials_test.cpp
)
halocart_sources(mpi-tests checks
  stencil/checks_test.cpp
  stencil/plans_test.cpp
  stencil/slips_test.cpp
)
halocart_sources(mpi-tests probe_and_io
  support/device_watch.cpp
  support/main.cpp
  probe/probe_test.cpp
  probe/property_test.cpp
  probe/traffic_test.cpp
  probe/walls_test.cpp
  io/checkpoint_test.cpp
  io/dataset_test.cpp
  io/format_test.cpp
  io/probe_log_test.cpp
  io/replacing_test.cpp
  io/stored_test.cpp
  bindings/c_test.cpp
)
halocart_sources(mpi-tests counters HOST_ONLY
  support/counters.cpp
  geometry/scale_test.cpp
)

# A test file that is in no group above would never run.
get_property(grouped DIRECTORY PROPERTY halocart_grouped)
file(GLOB left_out CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(REMOVE_ITEM left_out ${grouped})
if(left_out)
  message(FATAL_ERROR "Add ${left_out} to a group in tests/CMakeLists.txt.")
endif()

file(COPY io/files DESTINATION .)
add_library(no-reserving MODULE support/no_reserving.cpp)
add_library(users-locale MODULE support/users_locale.cpp)
add_library(yield-when-idle MODULE support/yield_when_idle.cpp)
target_link_libraries(yield-when-idle PRIVATE ${CMAKE_DL_LIBS})
add_library(faulty-mpi MODULE support/faulty_mpi.cpp)
target_link_libraries(faulty-mpi PRIVATE MPI::MPI_CXX)
add_library(sent-bytes MODULE support/sent_bytes.cpp)
target_link_libraries(sent-bytes PRIVATE MPI::MPI_CXX)
halocart_test_program(clock-app programs/clock_app.cpp)
halocart_test_program(scenarios programs/scenarios.cpp)
target_link_libraries(scenarios PRIVATE HDF5::HDF5)
halocart_test_program(careless-app programs/careless_app.cpp)
add_library(in-turn OBJECT)
halocart_sources(in-turn in_turn HOST_ONLY support/in_turn.cpp)
target_include_directories(in-turn PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(in-turn PRIVATE halocart::halocart)
foreach(app euler flow heat wave)
  halocart_test_program(${app}-in-turn $<TARGET_OBJECTS:halocart-${app}> $<TARGET_OBJECTS:in-turn>)
  target_link_options(${app}-in-turn PRIVATE LINKER:--wrap=main)
endforeach()
if(halocart_with_fortran)
  add_executable(fortran-tests bindings/fortran_test.f90 bindings/arrays_test.f90 bindings/checks.f90
                 bindings/files_test.f90 bindings/solver_test.f90)
  target_link_libraries(fortran-tests PRIVATE halocart::fortran)
  set_target_properties(fortran-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# Tests run many ranks on few cores, so a waiting rank or thread must give its core up. MPI leaks by
# design, so only the serial tests look for leaks.
set(environment OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
                ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
if(HALOCART_OPEN_MPI)
  list(APPEND environment OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
       OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
       OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
       HWLOC_PLUGINS_PATH=/nonexistent)  # to load them is a tenth of a short job
  execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(user EQUAL 0)
    list(APPEND environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  endif()
elseif(NOT HALOCART_SANITIZE)
  list(APPEND environment LD_PRELOAD=$<TARGET_FILE:yield-when-idle> UCX_TLS=self,sm)
endif()

# Two jobs of Open MPI 4 that start together may collide in the directory of their sessions.
string(MD5 build_id "${user}${PROJECT_BINARY_DIR}")
string(SUBSTRING ${build_id} 0 8 build_id)
set(session_directory OMPI_MCA_orte_tmpdir_base=/tmp/halocart-tests-${build_id})

configure_file(mpi_suites.cmake.in mpi_suites.cmake.in @ONLY)
file(GENERATE OUTPUT mpi_suites.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/mpi_suites.cmake.in)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/mpi_suites.cmake)

list(APPEND environment HALOCART_MPIEXEC=${MPIEXEC_EXECUTABLE} HALOCART_BUILD=${PROJECT_BINARY_DIR}
     HALOCART_COMPILER=${CMAKE_CXX_COMPILER_ID} PYTHONDONTWRITEBYTECODE=1)
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  list(APPEND environment HALOCART_GPU_BUILD=1)
endif()
file(GLOB scripts CONFIGURE_DEPENDS programs/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)[.]py" "programs/\\1" name ${script})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -rfEs -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "${environment};${session_directory}/${name}")
endforeach()

if(HALOCART_PYTHON)
  # One after the other, so that the later ones find the kernels of the first in their cache.
  set(pytest ${Python_EXECUTABLE} -m pytest -q -rfEs -p no:cacheprovider)
  set(python ${CMAKE_CURRENT_SOURCE_DIR}/python)
  foreach(ranks 1 4)
    add_test(NAME python/${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${pytest} -x ${python}/ranks)
  endforeach()
  add_test(NAME python/jobs COMMAND ${pytest} ${python}/test_jobs.py)
  list(APPEND environment PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/programs
       HALOCART_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels ${session_directory}/python)
  set_tests_properties(python/1 python/4 python/jobs PROPERTIES TIMEOUT 900 COST 1000
                       RESOURCE_LOCK kernels ENVIRONMENT "${environment}")
endif()

add_subdirectory(fuzz)
