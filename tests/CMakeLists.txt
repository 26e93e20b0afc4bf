halocart_require(GTest "libgtest-dev libgmock-dev" CONFIG)
halocart_require(rapidcheck librapidcheck-dev CONFIG)
find_program(HALOCART_PYTHON python3 HINTS /usr/bin DOC "A Python with pytest, h5py and VTK" REQUIRED)

function(halocart_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE halocart::app GTest::gmock)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

halocart_test_program(serial-tests)
halocart_host_sources(serial-tests
  geometry/owners_test.cpp
  geometry/split_test.cpp
  geometry/weights_test.cpp
  stencil/exact_sum_test.cpp
  stencil/tiling_test.cpp
  stencil/time_tiles_test.cpp
  io/log_test.cpp
  solver/coarsening_test.cpp
  app/point_list_test.cpp
)
target_link_libraries(serial-tests PRIVATE rapidcheck GTest::gtest_main HDF5::HDF5)
add_test(NAME serial COMMAND serial-tests)
set_tests_properties(serial PROPERTIES TIMEOUT 120 ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

halocart_test_program(mpi-tests
  support/device_watch.cpp
  support/main.cpp
  grid/grid_test.cpp
  field/field_test.cpp
  field/halo_test.cpp
  field/wall_test.cpp
  field/wrap_test.cpp
  stencil/advance_test.cpp
  stencil/apply_test.cpp
  stencil/checks_test.cpp
  stencil/device_test.cpp
  stencil/reduce_test.cpp
  probe/probe_test.cpp
  probe/property_test.cpp
  io/checkpoint_test.cpp
  io/format_test.cpp
  io/stored_test.cpp
  solver/poisson_test.cpp
  bindings/c_test.cpp
)
halocart_host_sources(mpi-tests support/counters.cpp geometry/scale_test.cpp)
file(COPY io/files DESTINATION .)
add_library(no-reserving MODULE support/no_reserving.cpp)
add_library(users-locale MODULE support/users_locale.cpp)
add_library(faulty-mpi MODULE support/faulty_mpi.cpp)
target_link_libraries(faulty-mpi PRIVATE MPI::MPI_CXX)
halocart_test_program(scenarios programs/scenarios.cpp)
halocart_test_program(careless-app programs/careless_app.cpp)
if(halocart_with_fortran)
  add_executable(fortran-tests bindings/fortran_test.f90)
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
       OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0)
  execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(user EQUAL 0)
    list(APPEND environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  endif()
elseif(NOT HALOCART_SANITIZE)
  add_library(yield-when-idle MODULE support/yield_when_idle.cpp)
  target_link_libraries(yield-when-idle PRIVATE ${CMAKE_DL_LIBS})
  list(APPEND environment LD_PRELOAD=$<TARGET_FILE:yield-when-idle> UCX_TLS=self,sm)
endif()

# Each test takes the ranks that it needs from these 12, and fails if the job has another number.
function(halocart_mpi_test name filter)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 12
           $<TARGET_FILE:mpi-tests> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment};${ARGN}")
endfunction()

foreach(suite Grid Field Halo Wall Wrap Apply Advance Checks Reduce Probe ProbeProperty Checkpoint
              Format Stored Poisson PoissonLarge C Scale)
  halocart_mpi_test(${suite} ${suite}.*)
endforeach()
if(HALOCART_DEVICE_PATHS)
  halocart_mpi_test(device/staged -*NoFlippedBit*:*EqualsRounds*:PoissonLarge.*:*SecondOrder*
                    HALOCART_EMULATE_DEVICE=1)
  halocart_mpi_test(device/direct Device.*:Halo.*:Apply.* HALOCART_EMULATE_DEVICE=1
                    HALOCART_GPU_AWARE_MPI=1 HALOCART_GPU_BLOCK=4,3)
endif()

list(APPEND environment HALOCART_MPIEXEC=${MPIEXEC_EXECUTABLE} HALOCART_BUILD=${PROJECT_BINARY_DIR}
     PYTHONDONTWRITEBYTECODE=1)
foreach(script heat bad_input real_input wave flow library bindings crashes stops snapshots tool
               machine released docs)
  add_test(NAME programs/${script} COMMAND ${HALOCART_PYTHON} -m pytest -q -p no:cacheprovider
           ${CMAKE_CURRENT_SOURCE_DIR}/programs/test_${script}.py)
  set_tests_properties(programs/${script} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()

add_subdirectory(fuzz)
