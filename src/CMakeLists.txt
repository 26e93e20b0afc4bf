add_library(halocart
  base/buffer.cpp
  base/execution.cpp
  base/strided.cpp
  base/text.cpp
  geometry/geometry.cpp
  geometry/grid_axis.cpp
  geometry/routes.cpp
  geometry/split.cpp
  geometry/weights.cpp
  runtime/agreement.cpp
  runtime/runtime.cpp
  grid/grid.cpp
  field/accumulate_halos.cpp
  field/any_field.cpp
  field/fill_walls.cpp
  field/gather.cpp
  field/halo_messages.cpp
  field/halo_update.cpp
  field/host_copies.cpp
  field/layout.cpp
  field/set_walls.cpp
  stencil/exact_sum.cpp
  stencil/reductions.cpp
  stencil/sweep.cpp
  stencil/tiling.cpp
  stencil/totals.cpp
  stencil/validation.cpp
  probe/all_gather.cpp
  probe/injection.cpp
  probe/interpolator.cpp
  probe/owner_reduction.cpp
  probe/point_sets.cpp
  probe/probes.cpp
  probe/query.cpp
  io/checkpoint.cpp
  io/csv_log.cpp
  io/field_data.cpp
  io/files.cpp
  io/hdf5.cpp
  io/hdf5_log.cpp
  io/header.cpp
)
add_library(halocart::halocart ALIAS halocart)
target_include_directories(halocart PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(halocart
  PUBLIC halocart_kernel_flags Kokkos::kokkos MPI::MPI_CXX
  PRIVATE HDF5::HDF5)
