! Grids, and fields with storage of their own.
module halocart_grids
  use mpi_f08, only: MPI_Comm
  use halocart_base
  implicit none
  private
  public :: halocart_create_grid, halocart_block, halocart_create_field, halocart_exchange_halos

  !> With first and last, this rank's cells from 1, it adopts your split. Two numbers in cells make
  !> a plane, whose z axis is one periodic cell. Without periodic, a Cartesian communicator gives
  !> its periods. Collective.
  interface halocart_create_grid
    module procedure create_grid, create_grid_f08
  end interface

  !> This rank's cells of a grid, or values of a field, from 1. Not collective.
  interface halocart_block
    module procedure grid_block, field_block
  end interface

contains

  subroutine create_grid(grid, comm, cells, first, last, lower, upper, periodic, ranks, x, y, z, &
                         stat)
    type(halocart_grid), intent(out) :: grid
    integer, intent(in) :: comm, cells(:)
    integer, intent(in), optional :: first(:), last(:), ranks(:)
    real(real64), intent(in), optional :: lower(:), upper(:)
    logical, intent(in), optional :: periodic(:)
    real(real64), intent(in), optional :: x(:), y(:), z(:)
    integer, intent(out), optional :: stat
    type :: list
      real(c_double), allocatable :: faces(:)
    end type
    type(list), target :: stretched(3)
    type(grid_options) :: options
    integer(c_int) :: status, open_axes, from(3), to(3)
    integer :: n

    status = halocart_ok
    n = size(cells)
    call require(n == 2 .or. n == 3, "cells needs 2 or 3 numbers", status)
    call require(present(first) .eqv. present(last), "give both first and last, or neither", status)
    if (present(first)) call require_axes("first", size(first))
    if (present(last)) call require_axes("last", size(last))
    if (present(lower)) call require_axes("lower", size(lower))
    if (present(upper)) call require_axes("upper", size(upper))
    if (present(periodic)) call require_axes("periodic", size(periodic))
    if (present(ranks)) call require_axes("ranks", size(ranks))
    if (status == halocart_ok) then
      grid%axes = n
      options%cells(:n) = cells
      options%periodic(n + 1:) = 1
      if (present(lower)) options%lower(:n) = lower
      if (present(upper)) options%upper(:n) = upper
      if (present(periodic)) options%periodic(:n) = merge(1, 0, periodic)
      if (present(ranks)) options%ranks(:n) = ranks
      if (present(x)) call stretch(1, x)
      if (present(y)) call stretch(2, y)
      if (present(z)) call stretch(3, z)
    end if
    status = c_agree(status, c_null_ptr, comm)
    open_axes = merge(0, n, present(periodic))
    if (status == halocart_ok .and. present(first)) then
      from = reshape(first, [3], pad=[1])
      to = reshape(last, [3], pad=[1])
      status = c_grid(comm, options, open_axes, from, to, grid%handle)
    else if (status == halocart_ok) then
      status = c_grid(comm, options, open_axes, grid=grid%handle)
    end if
    grid%state = c_state(grid%handle)
    call conclude(status, stat)

  contains

    subroutine require_axes(name, count)
      character(*), intent(in) :: name
      integer, intent(in) :: count
      call require(count == n, name//" needs as many entries as cells", status)
    end subroutine

    subroutine stretch(axis, faces)
      integer, intent(in) :: axis
      real(real64), intent(in) :: faces(:)
      call require(size(faces) == options%cells(axis) + 1, &
                   "xyz"(axis:axis)//" needs one coordinate more than that axis has cells", status)
      stretched(axis)%faces = faces
      options%faces(axis) = c_loc(stretched(axis)%faces)
    end subroutine
  end subroutine

  subroutine create_grid_f08(grid, comm, cells, first, last, lower, upper, periodic, ranks, x, y, &
                             z, stat)
    type(halocart_grid), intent(out) :: grid
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: cells(:)
    integer, intent(in), optional :: first(:), last(:), ranks(:)
    real(real64), intent(in), optional :: lower(:), upper(:)
    logical, intent(in), optional :: periodic(:)
    real(real64), intent(in), optional :: x(:), y(:), z(:)
    integer, intent(out), optional :: stat
    call create_grid(grid, comm%MPI_VAL, cells, first, last, lower, upper, periodic, ranks, x, y, &
                     z, stat)
  end subroutine

  subroutine grid_block(grid, first, last, stat)
    type(halocart_grid), intent(in) :: grid
    integer, intent(out) :: first(:), last(:)
    integer, intent(out), optional :: stat
    call take_block(c_grid_block, grid%handle, first, last, stat)
  end subroutine

  subroutine field_block(field, first, last, stat)
    type(halocart_field), intent(in) :: field
    integer, intent(out) :: first(:), last(:)
    integer, intent(out), optional :: stat
    call take_block(c_field_block, field%handle, first, last, stat)
  end subroutine

  subroutine take_block(give, handle, first, last, stat)
    procedure(giving_box) :: give
    type(c_ptr), intent(in) :: handle
    integer, intent(out) :: first(:), last(:)
    integer, intent(out), optional :: stat
    integer(int64) :: start(3), count(3)
    integer(c_int) :: status
    status = give(handle, start, count)
    call require(max(size(first), size(last)) <= 3, "first and last take 2 or 3 numbers", status)
    call conclude(status, stat)
    if (status /= halocart_ok) return
    first = int(start(:size(first))) + 1
    last = int(start(:size(last)) + count(:size(last)))
  end subroutine

  !> A field with storage of its own, of real64 unless kind is real32. Collective.
  subroutine halocart_create_field(field, grid, name, kind, location, ghosts, components, stat)
    type(halocart_field), intent(out) :: field
    type(halocart_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(in), optional :: kind, ghosts(..), components
    type(halocart_location), intent(in), optional :: location
    integer, intent(out), optional :: stat
    type(field_options) :: options
    integer(c_int) :: status
    status = halocart_ok
    if (present(kind)) then
      call require(kind == real32 .or. kind == real64, "kind must be real32 or real64", status)
      if (kind == real32) options%value_type = type_float
    end if
    field%wrapping%array%value_type = options%value_type
    call take_axes("ghosts", ghosts, options%halo(:grid%axes), status)
    if (present(location)) options%location = location%code
    if (present(components)) options%components = components
    field%axes = grid%axes
    field%wrapping%array%extents(4) = options%components
    call agree(grid%state, status)
    if (status == halocart_ok) status = c_field(grid%handle, to_c(name), options, field%handle)
    if (status == halocart_ok) field%state = grid%state
    call conclude(status, stat)
  end subroutine

  !> Of one field or a list, with one message to each neighbour. Collective.
  subroutine halocart_exchange_halos(fields, stat)
    type(halocart_field), intent(in) :: fields(..)
    integer, intent(out), optional :: stat
    call conclude(c_exchange(size(fields), handles_of(fields)), stat)
  end subroutine
end module
