! The handles and constants of the module halocart, and what its procedures share.
module halocart_base
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use halocart_c
  implicit none

  ! Values of stat.
  integer, parameter :: halocart_ok = 0, halocart_error = 1, halocart_damaged_file = 2
  ! Locations. Face i is the lower side of cell i, and an x edge runs along x.
  integer, parameter :: halocart_cell = 0, halocart_x_face = 1, halocart_y_face = 2, &
                        halocart_z_face = 4, halocart_x_edge = 6, halocart_y_edge = 5, &
                        halocart_z_edge = 3, halocart_node = 7
  ! Interpolations.
  integer, parameter :: halocart_linear = 0, halocart_nearest = 1, halocart_cubic = 2

  ! Their components are for halocart alone.
  type :: halocart_grid
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: halocart_field
    type(c_ptr) :: handle = c_null_ptr
    type(fortran_wrapping) :: wrapping
    logical :: components_first = .false.
  end type

  type :: halocart_probes
    type(c_ptr) :: handle = c_null_ptr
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

  integer(c_int) function flag(value)
    logical, intent(in), optional :: value
    flag = 0
    if (present(value)) flag = merge(1, 0, value)
  end function

  !> Takes one number for all axes, or one for each of the first two or three.
  subroutine take_axes(name, given, axes, status)
    character(*), intent(in) :: name
    integer, intent(in), optional :: given(..)
    integer(c_int), intent(inout) :: axes(:), status
    if (.not. present(given)) return
    select rank (given)
    rank (0)
      axes = given
    rank (1)
      call require(size(given) == 2 .or. size(given) == 3, name//" needs 2 or 3 numbers", status)
      axes(:min(size(given), size(axes))) = given(:min(size(given), size(axes)))
    rank default
      call require(.false., name//" needs one number or a list", status)
    end select
  end subroutine

  !> Of one field or a list.
  function handles_of(fields) result(handles)
    type(halocart_field), intent(in) :: fields(..)
    type(c_ptr) :: handles(size(fields))
    integer :: n
    handles = c_null_ptr
    select rank (fields)
    rank (0)
      handles = fields%handle
    rank (1)
      do n = 1, size(fields)
        handles(n) = fields(n)%handle
      end do
    end select
  end function

  !> Points in a plane get z = 0.
  subroutine take_points(points, taken, status)
    real(real64), intent(in) :: points(:, :)
    real(c_double), allocatable, intent(out) :: taken(:, :)
    integer(c_int), intent(inout) :: status
    call require(size(points, 1) == 2 .or. size(points, 1) == 3, &
                 "points need the shape (3, n), or (2, n) in a plane", status)
    allocate (taken(3, size(points, 2, int64)), source=0.0_c_double)
    if (status == halocart_ok) taken(:size(points, 1), :) = points
  end subroutine

  type(probe_options) function probe_options_of(interpolation, outside_is_nan) result(options)
    integer, intent(in), optional :: interpolation
    logical, intent(in), optional :: outside_is_nan
    if (present(interpolation)) options%interpolation = interpolation
    options%outside_is_nan = flag(outside_is_nan)
  end function

  !> User data is made at its first use.
  type(c_ptr) function handle_of(data)
    type(halocart_user_data), intent(inout) :: data
    if (.not. c_associated(data%handle)) call conclude(c_user_data(data%handle))
    handle_of = data%handle
  end function
end module
