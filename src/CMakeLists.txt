add_library(halocart)
halocart_sources(halocart stencil_kernels
  stencil/device_totals.cpp
  stencil/finite.cpp
  stencil/guarded_run.cpp
  stencil/presets.cpp
  stencil/slips.cpp
  stencil/reductions.cpp
)
halocart_sources(halocart solver_kernels
  solver/laplacian.cpp
  solver/level.cpp
  solver/poisson.cpp
  solver/transfer.cpp
)
halocart_sources(halocart material_kernels
  solver/courier.cpp
  solver/krylov.cpp
  solver/levels.cpp
  solver/medium.cpp
  solver/network.cpp
  solver/vectors.cpp
)
halocart_sources(halocart field_kernels
  base/bricks.cpp
  base/buffer.cpp
  base/emulation.cpp
  base/execution.cpp
  base/streams.cpp
  base/strided.cpp
  runtime/device.cpp
  runtime/runtime.cpp
  field/accumulate_halos.cpp
  field/deposits.cpp
  field/wall_layer.cpp
  io/field_data.cpp
)
halocart_sources(halocart probes_and_programs
  probe/injection.cpp
  probe/interpolator.cpp
  probe/probes.cpp
  probe/query.cpp
  program/probe_stages.cpp
  program/program.cpp
  io/probe_log.cpp
)
# The Fortran module's helpers need an MPI with Fortran support.
if(halocart_with_fortran)
  set(fortran_support bindings/fortran/shapes.cpp bindings/fortran/support.cpp
                      bindings/fortran/wrapping.cpp)
endif()
halocart_sources(halocart bindings
  bindings/c_checkpoints.cpp
  bindings/c_exchanges.cpp
  bindings/c_fields.cpp
  bindings/c_grids.cpp
  bindings/c_probes.cpp
  bindings/c_series.cpp
  bindings/c_solver.cpp
  bindings/c_status.cpp
  bindings/c_totals.cpp
  bindings/c_user_data.cpp
  bindings/mirrors.cpp
  ${fortran_support}
)
halocart_sources(halocart particle_kernels
  particles/coupling.cpp
  particles/deposit.cpp
  particles/finite.cpp
  particles/particle_kernels.cpp
  particles/sample.cpp
  particles/storage.cpp
)
halocart_sources(halocart particles HOST_ONLY
  particles/particles.cpp
  particles/redistribution.cpp
  particles/rows.cpp
  io/particle_data.cpp
  io/particle_header.cpp
)
halocart_sources(halocart grid HOST_ONLY
  base/caches.cpp
  base/launch_tables.cpp
  base/plain_text.cpp
  base/text.cpp
  base/tuning.cpp
  geometry/geometry.cpp
  geometry/grid_axis.cpp
  geometry/near_routes.cpp
  geometry/routes.cpp
  geometry/split.cpp
  geometry/wall_weights.cpp
  geometry/weights.cpp
  runtime/agreement.cpp
  runtime/at_mpi_end.cpp
  runtime/device_choice.cpp
  runtime/memory.cpp
  grid/grid.cpp
  grid/periods.cpp
  internal/grids.cpp
  probe/all_gather.cpp
  probe/owner_reduction.cpp
  probe/point_sets.cpp
  solver/aggregation.cpp
  solver/coarsening.cpp
  solver/level_cells.cpp
  grid/rows.cpp
  solver/merger.cpp
  solver/wall_values.cpp
)
halocart_sources(halocart field HOST_ONLY
  field/any_field.cpp
  field/fill_walls.cpp
  field/gather.cpp
  field/halo_messages.cpp
  field/halo_update.cpp
  field/host_copies.cpp
  field/layout.cpp
  field/make_field.cpp
  field/redistribution.cpp
  field/set_walls.cpp
  field/wall_fills.cpp
)
halocart_sources(halocart resampling_and_background HOST_ONLY
  geometry/axis_remap.cpp
  field/resampling.cpp
  field/spread_array.cpp
  io/background_writer.cpp
  io/helper_thread.cpp
  io/resampled.cpp
  io/slab_writer.cpp
  io/slabs.cpp
  internal/files.cpp
)
halocart_sources(halocart stencil HOST_ONLY
  stencil/advance.cpp
  stencil/exact_sum.cpp
  stencil/explanation.cpp
  stencil/footprints.cpp
  stencil/kernel_call.cpp
  stencil/kernel_checks.cpp
  stencil/pass.cpp
  stencil/plans.cpp
  stencil/rounds.cpp
  stencil/skew.cpp
  stencil/stencil_stages.cpp
  stencil/sweep.cpp
  stencil/tiling.cpp
  stencil/totals.cpp
  stencil/tuner.cpp
  stencil/turns.cpp
  stencil/validation.cpp
)
halocart_sources(halocart io HOST_ONLY
  io/checkpoint.cpp
  io/files.cpp
  io/fitting.cpp
  io/hdf5.cpp
  io/header.cpp
  io/parallel_file.cpp
  io/replacing.cpp
  io/series.cpp
  io/shared_directory.cpp
  io/snapshot_index.cpp
  io/snapshots.cpp
  io/state_file.cpp
  io/stored_checksum.cpp
  io/stored_file.cpp
  io/stored_probes.cpp
  io/wall_data.cpp
  io/wall_header.cpp
  io/xdmf.cpp
)
halocart_sources(halocart logs_and_datasets HOST_ONLY
  io/appended_file.cpp
  io/csv_log.cpp
  io/dataset.cpp
  io/foreign_attributes.cpp
  io/foreign_axes.cpp
  io/foreign_file.cpp
  io/foreign_values.cpp
  io/hdf5_log.cpp
  io/log_checksums.cpp
  io/stored_probe_log.cpp
)
add_library(halocart::halocart ALIAS halocart)
target_include_directories(halocart PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(halocart PUBLIC Kokkos::kokkos MPI::MPI_CXX
                      PRIVATE HDF5::HDF5 Threads::Threads ${CMAKE_DL_LIBS})
# So that it can be part of a shared library, as it is of the Python module, and lose no inlining.
set_target_properties(halocart PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(halocart PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_compile_features(halocart PUBLIC cxx_std_20)
target_compile_options(halocart PUBLIC "$<BUILD_INTERFACE:${halocart_flags}>")
target_compile_definitions(halocart PUBLIC $<$<BOOL:${HALOCART_DEVICE_PATHS}>:HALOCART_DEVICE_PATHS>)
if(HALOCART_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(halocart PUBLIC ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(halocart PUBLIC ${sanitizers})
endif()
