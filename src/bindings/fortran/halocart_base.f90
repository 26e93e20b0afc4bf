! The handles and constants of the module halocart, and what its procedures share.
module halocart_base
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use halocart_c
  implicit none

  ! Values of stat.
  integer, parameter :: halocart_ok = 0, halocart_error = 1, halocart_damaged_file = 2

  ! The components of all types are for halocart alone. Choices have types of their own, so that no
  ! other argument, such as an ierr in the place of stat, can pass for one.

  !> Face i is the lower side of cell i, and an x edge runs along x.
  type :: halocart_location
    integer(c_int) :: code
  end type
  type(halocart_location), parameter :: &
    halocart_cell = halocart_location(0), halocart_node = halocart_location(7), &
    halocart_x_face = halocart_location(1), halocart_x_edge = halocart_location(6), &
    halocart_y_face = halocart_location(2), halocart_y_edge = halocart_location(5), &
    halocart_z_face = halocart_location(4), halocart_z_edge = halocart_location(3)

  type :: halocart_interpolation
    integer(c_int) :: code
  end type
  type(halocart_interpolation), parameter :: halocart_linear = halocart_interpolation(0), &
                                             halocart_nearest = halocart_interpolation(1), &
                                             halocart_cubic = halocart_interpolation(2)

  !> Users cannot pass one, so the arguments after it need their keywords.
  type :: keywords_follow
  end type

  ! Each `state` is that of the grid, whose ranks agree on errors.
  type :: halocart_grid
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: state = c_null_ptr
    integer :: axes = 3  ! 2 for a plane
  end type

  type :: halocart_field
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: state = c_null_ptr
    integer :: axes = 3
    type(fortran_wrapping) :: wrapping  ! its type and components are set for any field
    logical :: components_first = .false.
  end type

  type :: halocart_probes
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: state = c_null_ptr
    integer :: axes = 3
  end type

  type :: halocart_user_data
    type(c_ptr) :: handle = c_null_ptr
  end type

contains

  !> Why the last call that failed did so.
  function halocart_message() result(message)
    character(:), allocatable :: message
    message = from_c(c_message())
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    text(:) = transfer(letters, text)
  end function

  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  !> Hands the status to the caller, or stops the job where it is an error.
  subroutine conclude(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (present(stat)) then
      stat = status
    else if (status /= halocart_ok) then
      call c_stop()
    end if
  end subroutine

  !> Makes the status an error, unless it is one or the condition holds.
  subroutine require(condition, message, status)
    logical, intent(in) :: condition
    character(*), intent(in) :: message
    integer(c_int), intent(inout) :: status
    if (status == halocart_ok .and. .not. condition) status = c_fail(to_c(message))
  end subroutine

  !> Makes an error on any rank an error on all, so that none goes on to wait for the others. Calls
  !> within a time step do so only with stat, since an error without it stops the job anyway.
  subroutine agree(state, status)
    type(c_ptr), intent(in) :: state
    integer(c_int), intent(inout) :: status
    status = c_agree(status, state)
  end subroutine

  type(c_ptr) function state_of(fields) result(state)
    type(halocart_field), intent(in) :: fields(..)
    type(halocart_field) :: list(size(fields))
    list = listed(fields)
    state = c_null_ptr
    if (size(list) > 0) state = list(1)%state
  end function

  integer(c_int) function flag(value)
    logical, intent(in), optional :: value
    flag = 0
    if (present(value)) flag = merge(1, 0, value)
  end function

  !> Takes one number for all axes, or one for each.
  subroutine take_axes(name, given, axes, status)
    character(*), intent(in) :: name
    integer, intent(in), optional :: given(..)
    integer(c_int), intent(inout) :: axes(:), status
    if (.not. present(given)) return
    select rank (given)
    rank (0)
      axes = given
    rank (1)
      call require(size(given) == size(axes), name//" needs one number, or one for each axis", status)
      if (size(given) == size(axes)) axes = given
    rank default
      call require(.false., name//" needs one number or a list", status)
    end select
  end subroutine

  !> One field or a list, as a list. gfortran 12 cannot size a result by an argument of assumed rank.
  function listed(fields)
    type(halocart_field), intent(in) :: fields(..)
    type(halocart_field), allocatable :: listed(:)
    allocate (listed(size(fields)))
    select rank (fields)
    rank (0)
      listed(:) = fields
    rank (1)
      listed(:) = fields
    end select
  end function

  function handles_of(fields) result(handles)
    type(halocart_field), intent(in) :: fields(..)
    type(c_ptr), allocatable :: handles(:)
    type(halocart_field) :: list(size(fields))
    list = listed(fields)
    allocate (handles(size(list)))
    handles(:) = list%handle
  end function

  !> The numbers that an array of this shape has for each point, which is its last dimension.
  pure integer function width_of(extents)
    integer, intent(in) :: extents(:)
    width_of = product(extents(:size(extents) - 1))
  end function

  !> Unless the array is a plain list, it must have the fields' numbers for each point together.
  subroutine require_width(fields, extents, status)
    type(halocart_field), intent(in) :: fields(..)
    integer, intent(in) :: extents(:)
    integer(c_int), intent(inout) :: status
    type(halocart_field) :: list(size(fields))
    integer(int64) :: width
    character(20) :: digits
    if (size(extents) < 2) return
    list = listed(fields)
    width = sum(list%wrapping%array%extents(4))
    if (width_of(extents) == width) return
    write (digits, "(i0)") width
    call require(.false., "the values need the shape ("//trim(digits)//", points)", status)
  end subroutine

  !> Points in a plane get z = 0.
  subroutine take_points(points, axes, taken, status)
    real(real64), intent(in) :: points(:, :)
    integer, intent(in) :: axes
    real(c_double), allocatable, intent(out) :: taken(:, :)
    integer(c_int), intent(inout) :: status
    call require(size(points, 1) == axes, &
                 "points need the shape ("//merge("2", "3", axes == 2)//", n) on this grid", status)
    allocate (taken(3, size(points, 2, int64)), source=0.0_c_double)
    if (status == halocart_ok) taken(:axes, :) = points
  end subroutine

  type(probe_options) function probe_options_of(interpolation, outside_is_nan) result(options)
    type(halocart_interpolation), intent(in), optional :: interpolation
    logical, intent(in), optional :: outside_is_nan
    if (present(interpolation)) options%interpolation = interpolation%code
    options%outside_is_nan = flag(outside_is_nan)
  end function

  !> User data is made at its first use.
  type(c_ptr) function handle_of(data)
    type(halocart_user_data), intent(inout) :: data
    if (.not. c_associated(data%handle)) call conclude(c_user_data(data%handle))
    handle_of = data%handle
  end function
end module
