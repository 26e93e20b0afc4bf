add_library(halocart
  base/bricks.cpp
  base/buffer.cpp
  base/execution.cpp
  base/strided.cpp
  runtime/device.cpp
  runtime/runtime.cpp
  field/accumulate_halos.cpp
  field/any_field.cpp
  field/fill_walls.cpp
  field/gather.cpp
  field/halo_update.cpp
  field/host_copies.cpp
  field/make_field.cpp
  field/set_walls.cpp
  field/wall_layer.cpp
  stencil/advance.cpp
  stencil/device_totals.cpp
  stencil/finite.cpp
  stencil/plane_ring.cpp
  stencil/reductions.cpp
  stencil/row_ends.cpp
  stencil/sweep.cpp
  stencil/totals.cpp
  stencil/validation.cpp
  stencil/wavefront.cpp
  probe/injection.cpp
  probe/interpolator.cpp
  probe/probes.cpp
  probe/query.cpp
  io/field_data.cpp
  solver/laplacian.cpp
  solver/level.cpp
  solver/poisson.cpp
  solver/transfer.cpp
  bindings/c_checkpoints.cpp
  bindings/c_fields.cpp
  bindings/c_grids.cpp
  bindings/c_probes.cpp
  bindings/c_status.cpp
  bindings/fortran/support.cpp
)
halocart_host_sources(halocart
  base/launch_tables.cpp
  base/text.cpp
  base/tuning.cpp
  geometry/geometry.cpp
  geometry/grid_axis.cpp
  geometry/routes.cpp
  geometry/split.cpp
  geometry/weights.cpp
  runtime/agreement.cpp
  runtime/memory.cpp
  grid/grid.cpp
  field/halo_messages.cpp
  field/layout.cpp
  stencil/exact_sum.cpp
  stencil/tiling.cpp
  stencil/time_tiles.cpp
  probe/all_gather.cpp
  probe/owner_reduction.cpp
  probe/point_sets.cpp
  io/checkpoint.cpp
  io/csv_log.cpp
  io/files.cpp
  io/hdf5.cpp
  io/hdf5_log.cpp
  io/header.cpp
  io/parallel_file.cpp
  io/snapshot_index.cpp
  io/snapshots.cpp
  io/state_file.cpp
  io/stored_checksum.cpp
  io/stored_file.cpp
  io/stored_probes.cpp
  io/xdmf.cpp
  solver/coarsening.cpp
  solver/merger.cpp
)
add_library(halocart::halocart ALIAS halocart)
target_include_directories(halocart PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(halocart PUBLIC Kokkos::kokkos MPI::MPI_CXX PRIVATE HDF5::HDF5 ${CMAKE_DL_LIBS})
target_compile_features(halocart PUBLIC cxx_std_20)
target_compile_options(halocart PUBLIC "$<BUILD_INTERFACE:${halocart_flags}>")
target_compile_definitions(halocart PUBLIC
  $<$<BOOL:${HALOCART_CHECKED}>:HALOCART_CHECKED>
  $<$<BOOL:${HALOCART_DEVICE_PATHS}>:HALOCART_DEVICE_PATHS>)
if(HALOCART_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(halocart PUBLIC ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(halocart PUBLIC ${sanitizers})
endif()
