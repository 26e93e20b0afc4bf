# scripts/peers.sh installs what these need.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc)
find_path(AMREX_INCLUDE_DIR AMReX.H HINTS ${AMREX_PREFIX}/include REQUIRED)

add_executable(peer-halocart halocart_peer.cpp)
target_link_libraries(peer-halocart PRIVATE halocart::halocart)
add_executable(peer-halos halos.cpp)
target_link_libraries(peer-halos PRIVATE halocart::halocart PkgConfig::PETSC)

find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
add_executable(peer-poisson poisson.cpp)
target_include_directories(peer-poisson SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
target_link_libraries(peer-poisson PRIVATE halocart::halocart ${HYPRE_LIBRARY})

# Unlike halocart, the peers may fuse and reorder their arithmetic.
foreach(peer amrex amrex_particles mdrange petsc)
  add_executable(peer-${peer} ${peer}_peer.cpp)
  target_compile_features(peer-${peer} PRIVATE cxx_std_20)
  target_compile_options(peer-${peer} PRIVATE -march=native -ffast-math)
  target_link_libraries(peer-${peer} PRIVATE OpenMP::OpenMP_CXX)
endforeach()
target_link_libraries(peer-mdrange PRIVATE Kokkos::kokkos)
target_link_libraries(peer-petsc PRIVATE MPI::MPI_CXX PkgConfig::PETSC)
foreach(peer peer-amrex peer-amrex_particles)
  # As flags, or CMake would warn that the OpenMP library beside it hides the system's.
  target_link_libraries(${peer} PRIVATE -L${AMREX_PREFIX}/lib -Wl,-rpath,${AMREX_PREFIX}/lib amrex_3d)
  target_include_directories(${peer} SYSTEM PRIVATE ${AMREX_INCLUDE_DIR})
  target_compile_definitions(${peer} PRIVATE AMREX_SPACEDIM=3)
endforeach()
