! Probes and their owners. The calls that take values are in reals.inc.
module halocart_points
  use halocart_base
  implicit none
  private
  public :: halocart_create_probes, halocart_move_probes, halocart_owners, halocart_owned_indices

contains

  !> Every rank passes the same points. Collective.
  subroutine halocart_create_probes(probes, grid, points, interpolation, outside_is_nan, stat)
    type(halocart_probes), intent(out) :: probes
    type(halocart_grid), intent(in) :: grid
    real(real64), intent(in) :: points(:, :)
    type(halocart_interpolation), intent(in), optional :: interpolation
    logical, intent(in), optional :: outside_is_nan
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: taken(:, :)
    integer(c_int) :: status
    status = halocart_ok
    probes%axes = grid%axes
    call take_points(points, grid%axes, taken, status)
    call agree(grid%state, status)
    if (status == halocart_ok) then
      status = c_probes(grid%handle, size(taken, 2, int64), taken, &
                        probe_options_of(interpolation, outside_is_nan), probes%handle)
    end if
    if (status == halocart_ok) probes%state = grid%state
    call conclude(status, stat)
  end subroutine

  !> Takes other points, of any number. Collective.
  subroutine halocart_move_probes(probes, points, stat)
    type(halocart_probes), intent(in) :: probes
    real(real64), intent(in) :: points(:, :)
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: taken(:, :)
    integer(c_int) :: status
    status = halocart_ok
    call take_points(points, probes%axes, taken, status)
    if (present(stat)) call agree(probes%state, status)
    if (status == halocart_ok) status = c_move_to(probes%handle, size(taken, 2, int64), c_loc(taken))
    call conclude(status, stat)
  end subroutine

  !> The 1, 2, 4 or 8 ranks, of your communicator, whose closed blocks hold a point. Not collective.
  function halocart_owners(probes, point, stat) result(ranks)
    type(halocart_probes), intent(in) :: probes
    integer, intent(in) :: point
    integer, intent(out), optional :: stat
    integer, allocatable :: ranks(:)
    integer(c_int) :: count, found(8)
    count = 0
    call conclude(c_owners(probes%handle, point - 1_int64, count, found), stat)
    ranks = found(:count)
  end function

  !> The points that this rank owns, ascending. Not collective.
  function halocart_owned_indices(probes, stat) result(indices)
    type(halocart_probes), intent(in) :: probes
    integer, intent(out), optional :: stat
    integer, allocatable :: indices(:)
    integer(int64), pointer :: from_zero(:)
    integer(int64) :: count
    type(c_ptr) :: address
    count = 0
    call conclude(c_owned(probes%handle, count, address), stat)
    allocate (indices(count))
    if (count == 0) return
    call c_f_pointer(address, from_zero, [count])
    indices(:) = int(from_zero) + 1
  end function
end module
