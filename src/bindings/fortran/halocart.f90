! The Fortran interface; docs/existing-codes.md walks through it. Indices count from 1, and ranks
! from 0 as in MPI. An error stops the job with its message, unless stat is given.
module halocart
  use halocart_c, only: c_null_ptr, c_grid_free, c_field_free, c_probes_free, c_user_data_free
  use halocart_base, only: halocart_grid, halocart_field, halocart_probes, halocart_user_data, &
                           halocart_ok, halocart_error, halocart_damaged_file, halocart_message, &
                           halocart_cell, halocart_x_face, halocart_y_face, halocart_z_face, &
                           halocart_x_edge, halocart_y_edge, halocart_z_edge, halocart_node, &
                           halocart_linear, halocart_nearest, halocart_cubic, &
                           halocart_location, halocart_interpolation
  use halocart_grids
  use halocart_points
  use halocart_files
  use halocart_real32
  use halocart_real64
  implicit none
  private :: c_null_ptr, c_grid_free, c_field_free, c_probes_free, c_user_data_free
  private :: free_grid, free_field, free_probes, free_user_data

  !> In any order, but the same on all ranks. A copy of a handle must not be freed again.
  interface halocart_free
    module procedure free_grid, free_field, free_probes, free_user_data
  end interface

contains

  subroutine free_grid(grid)
    type(halocart_grid), intent(inout) :: grid
    call c_grid_free(grid%handle)
    grid%handle = c_null_ptr
    grid%state = c_null_ptr
  end subroutine

  subroutine free_field(field)
    type(halocart_field), intent(inout) :: field
    call c_field_free(field%handle)
    field%handle = c_null_ptr
    field%state = c_null_ptr
  end subroutine

  subroutine free_probes(probes)
    type(halocart_probes), intent(inout) :: probes
    call c_probes_free(probes%handle)
    probes%handle = c_null_ptr
    probes%state = c_null_ptr
  end subroutine

  subroutine free_user_data(data)
    type(halocart_user_data), intent(inout) :: data
    call c_user_data_free(data%handle)
    data%handle = c_null_ptr
  end subroutine
end module
