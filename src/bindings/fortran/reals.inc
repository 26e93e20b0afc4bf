! The procedures that take reals of the kind wp, which the including module defines.

  implicit none
  private
  public :: halocart_wrap, halocart_rebind, halocart_copy_from, halocart_copy_to, halocart_sample, &
            halocart_sample_owned, halocart_average, halocart_sum, halocart_min, halocart_max, &
            halocart_inject, halocart_query, halocart_set, halocart_get

  integer(c_int), parameter :: value_type = merge(type_float, type_double, wp == real32)

  interface halocart_wrap
    module procedure wrap
  end interface
  interface halocart_rebind
    module procedure rebind
  end interface
  interface halocart_copy_from
    module procedure copy_from
  end interface
  interface halocart_copy_to
    module procedure copy_to
  end interface
  interface halocart_sample
    module procedure sample
  end interface
  interface halocart_sample_owned
    module procedure sample_owned
  end interface
  interface halocart_average
    module procedure owners_average
  end interface
  interface halocart_sum
    module procedure owners_sum
  end interface
  interface halocart_min
    module procedure owners_min
  end interface
  interface halocart_max
    module procedure owners_max
  end interface
  interface halocart_inject
    module procedure inject
  end interface
  interface halocart_query
    module procedure query
  end interface
  interface halocart_set
    module procedure set_reals
  end interface
  interface halocart_get
    module procedure get_reals
  end interface

contains

  !> Makes a field whose values stay in your array, which needs the target or pointer attribute.
  !> Collective.
  subroutine wrap(field, grid, name, array, location, shared_faces, ghosts, first, &
                  components_first, on_device, stat)
    type(halocart_field), intent(out) :: field
    type(halocart_grid), intent(in) :: grid
    character(*), intent(in) :: name
    real(wp), pointer, intent(in) :: array(..)
    type(halocart_location), intent(in), optional :: location
    integer, intent(in), optional :: ghosts(..), first(..)
    logical, intent(in), optional :: shared_faces, components_first, on_device
    integer, intent(out), optional :: stat
    type(field_options) :: options
    integer(c_int) :: status, widths(3), start(3)
    character(:), allocatable :: problem

    status = halocart_ok
    widths = absent
    start = absent
    field%components_first = flag(components_first) == 1
    field%axes = grid%axes
    call take_axes("ghosts", ghosts, widths(:grid%axes), status)
    call take_axes("first", first, start(:grid%axes), status)
    if (present(location)) options%location = location%code
    options%shared_faces = flag(shared_faces)
    options%on_device = flag(on_device)
    call describe(array, grid%axes, field%components_first, field%wrapping%array, problem)
    call agree(grid%state, status)
    if (status == halocart_ok) then
      status = c_wrap(grid%handle, to_c(name), to_c(problem), widths, start, options, &
                      field%wrapping, field%handle)
    end if
    if (status == halocart_ok) field%state = grid%state
    call conclude(status, stat)
  end subroutine

  !> Moves a wrapped field to another array of the same shape. Not collective.
  subroutine rebind(field, array, stat)
    type(halocart_field), intent(in) :: field
    real(wp), pointer, intent(in) :: array(..)
    integer, intent(out), optional :: stat
    type(fortran_array) :: found
    character(:), allocatable :: problem
    call describe(array, field%axes, field%components_first, found, problem)
    call conclude(c_rebind(field%handle, field%wrapping, found), stat)
  end subroutine

  !> Where the array cannot serve, the base stays null, and the problem says why.
  subroutine describe(array, axes, components_first, found, problem)
    real(wp), pointer, intent(in) :: array(..)
    integer, intent(in) :: axes
    logical, intent(in) :: components_first
    type(fortran_array), intent(out) :: found
    character(:), allocatable, intent(out) :: problem
    integer(c_intptr_t) :: addresses(0:4)
    integer(int64) :: at(4, 0:4)
    integer :: d, order(4)

    found%value_type = value_type
    problem = "needs one dimension for each axis of the grid, and may have one for components"
    if (rank(array) /= axes + 1 .and. (rank(array) /= axes .or. components_first)) return
    problem = "is empty, or not allocated"
    if (.not. associated(array)) return
    if (size(array, kind=int64) == 0) return
    found%lower(:rank(array)) = lbound(array, kind=int64)
    found%extents(:rank(array)) = shape(array, int64)
    at = spread(found%lower, 2, 5)
    do d = 1, 4
      at(d, d) = at(d, d) + min(found%extents(d) - 1, 1_int64)
    end do
    ! gfortran 12 loses the place of a component, as in cells%pressure. That shows in its giving
    ! other addresses here than through a dummy argument.
    problem = "is a component of an array of derived type, which this compiler cannot pass"
    do d = 0, 4
      select rank (array)
      rank (2)
        addresses(d) = number_of(c_loc(array(at(1, d), at(2, d))))
        if (addresses(d) /= address_in_2(array, at(:, d))) return
      rank (3)
        addresses(d) = number_of(c_loc(array(at(1, d), at(2, d), at(3, d))))
        if (addresses(d) /= address_in_3(array, at(:, d))) return
      rank (4)
        addresses(d) = number_of(c_loc(array(at(1, d), at(2, d), at(3, d), at(4, d))))
        if (addresses(d) /= address_in_4(array, at(:, d))) return
      end select
    end do
    problem = ""
    found%base = transfer(addresses(0), c_null_ptr)
    found%strides = (addresses(1:) - addresses(0))/c_sizeof(0.0_wp)
    ! Into x, y, z and the component. A dimension that the array lacks has the extent 1.
    order = merge([2, 3, 4, 1], [1, 2, 3, 4], components_first)
    if (axes == 2 .and. .not. components_first) order = [1, 2, 4, 3]
    found%lower = found%lower(order)
    found%extents = found%extents(order)
    found%strides = found%strides(order)
  end subroutine

  integer(c_intptr_t) function number_of(address)
    type(c_ptr), intent(in) :: address
    number_of = transfer(address, number_of)
  end function

  integer(c_intptr_t) function address_in_2(array, at) result(address)
    real(wp), pointer, intent(in) :: array(:, :)
    integer(int64), intent(in) :: at(4)
    address = number_of(c_loc(array(at(1), at(2))))
  end function

  integer(c_intptr_t) function address_in_3(array, at) result(address)
    real(wp), pointer, intent(in) :: array(:, :, :)
    integer(int64), intent(in) :: at(4)
    address = number_of(c_loc(array(at(1), at(2), at(3))))
  end function

  integer(c_intptr_t) function address_in_4(array, at) result(address)
    real(wp), pointer, intent(in) :: array(:, :, :, :)
    integer(int64), intent(in) :: at(4)
    address = number_of(c_loc(array(at(1), at(2), at(3), at(4))))
  end function

  !> Sets a field from this rank's values, without ghosts. Collective.
  subroutine copy_from(field, values, stat)
    type(halocart_field), intent(in) :: field
    real(wp), intent(in), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call copy(c_copy_from, .true., field, shape(values, int64), c_loc(values), stat)
  end subroutine

  !> Not collective.
  subroutine copy_to(field, values, stat)
    type(halocart_field), intent(in) :: field
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call copy(c_copy_to, .false., field, shape(values, int64), c_loc(values), stat)
  end subroutine

  subroutine copy(move, collective, field, extents, values, stat)
    procedure(taking_array) :: move
    logical, intent(in) :: collective
    type(halocart_field), intent(in) :: field
    integer(int64), intent(in) :: extents(:)
    type(c_ptr), intent(in) :: values
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    status = halocart_ok
    call require(field%wrapping%array%value_type == value_type, &
                 "the array and the field hold reals of different kinds", status)
    if (status == halocart_ok) status = c_require_shape(field%handle, size(extents), extents)
    if (collective) call agree(field%state, status)
    if (status == halocart_ok) status = move(field%handle, product(extents), values)
    call conclude(status, stat)
  end subroutine

  !> The values of one field or a list at all points, on every rank. Collective.
  subroutine sample(probes, fields, values, stat)
    type(halocart_probes), intent(in) :: probes
    type(halocart_field), intent(in) :: fields(..)
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call sample_with(c_sample, probes, fields, values, stat)
  end subroutine

  !> The same at the owned points only. Collective; it waits for neighbours only.
  subroutine sample_owned(probes, fields, values, stat)
    type(halocart_probes), intent(in) :: probes
    type(halocart_field), intent(in) :: fields(..)
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call sample_with(c_sample_owned, probes, fields, values, stat)
  end subroutine

  subroutine sample_with(take, probes, fields, values, stat)
    procedure(sampling) :: take
    type(halocart_probes), intent(in) :: probes
    type(halocart_field), intent(in) :: fields(..)
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: numbers(:)
    integer(c_int) :: status
    status = halocart_ok
    call require_width(fields, shape(values), status)
    call widen(values, numbers)
    if (present(stat)) call agree(probes%state, status)
    if (status == halocart_ok) then
      status = take(probes%handle, size(fields), handles_of(fields), size(numbers, kind=int64), numbers)
      if (present(stat)) call agree(probes%state, status)  ! the array may be too short
    end if
    call conclude(status, stat)
    call narrow(numbers, values)
  end subroutine

  !> Takes this rank's own number for each owned point, and leaves the mean over that point's
  !> owners. With several numbers a point, the shape is (width, points). Collective; it waits for
  !> neighbours only.
  subroutine owners_average(probes, values, stat)
    type(halocart_probes), intent(in) :: probes
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call combine_with(c_average, probes, values, stat)
  end subroutine

  subroutine owners_sum(probes, values, stat)
    type(halocart_probes), intent(in) :: probes
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call combine_with(c_sum, probes, values, stat)
  end subroutine

  subroutine owners_min(probes, values, stat)
    type(halocart_probes), intent(in) :: probes
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call combine_with(c_min, probes, values, stat)
  end subroutine

  subroutine owners_max(probes, values, stat)
    type(halocart_probes), intent(in) :: probes
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call combine_with(c_max, probes, values, stat)
  end subroutine

  subroutine combine_with(combine, probes, values, stat)
    procedure(combining) :: combine
    type(halocart_probes), intent(in) :: probes
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: numbers(:)
    integer(c_int) :: status, width
    status = halocart_ok
    width = width_of(shape(values))
    call widen(values, numbers)
    if (present(stat)) status = c_require_owned(probes%handle, width, size(numbers, kind=int64))
    if (status == halocart_ok) status = combine(probes%handle, width, size(numbers, kind=int64), numbers)
    call conclude(status, stat)
    call narrow(numbers, values)
  end subroutine

  !> Adds weight times amount to the values around each point. Every rank passes all amounts.
  !> Collective.
  subroutine inject(probes, field, amounts, stat)
    type(halocart_probes), intent(in) :: probes
    type(halocart_field), intent(in) :: field
    real(wp), intent(in), contiguous, target :: amounts(..)
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: numbers(:)
    integer(c_int) :: status
    status = halocart_ok
    call require_width(field, shape(amounts), status)
    call widen(amounts, numbers)
    if (present(stat)) call agree(probes%state, status)
    if (status == halocart_ok) then
      status = c_inject(probes%handle, field%handle, size(numbers, kind=int64), numbers)
    end if
    call conclude(status, stat)
  end subroutine

  !> The values at points that differ from rank to rank, anywhere in the domain. Collective.
  subroutine query(fields, points, values, interpolation, outside_is_nan, stat)
    type(halocart_field), intent(in) :: fields(..)
    real(real64), intent(in) :: points(:, :)
    real(wp), intent(inout), contiguous, target :: values(..)
    type(halocart_interpolation), intent(in), optional :: interpolation
    logical, intent(in), optional :: outside_is_nan
    integer, intent(out), optional :: stat
    real(c_double), allocatable :: numbers(:), taken(:, :)
    integer(c_int) :: status
    type(halocart_field) :: list(size(fields))
    status = halocart_ok
    list = listed(fields)
    call take_points(points, min(minval(list%axes), 3), taken, status)
    call require_width(fields, shape(values), status)
    call widen(values, numbers)
    call agree(state_of(fields), status)
    if (status == halocart_ok) then
      status = c_query(size(fields), handles_of(fields), size(taken, 2, int64), taken, &
                       probe_options_of(interpolation, outside_is_nan), size(numbers, kind=int64), &
                       numbers)
      if (present(stat)) call agree(state_of(fields), status)  ! the array may be too short
    end if
    call conclude(status, stat)
    call narrow(numbers, values)
  end subroutine

  subroutine set_reals(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    real(wp), intent(in), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: numbers(:)
    call widen(values, numbers)
    call conclude(c_set_reals(handle_of(data), to_c(key), size(numbers, kind=int64), &
                              c_loc(numbers)), stat)
  end subroutine

  subroutine get_reals(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    real(wp), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    real(c_double), allocatable, target :: numbers(:)
    call widen(values, numbers)
    call conclude(c_get_reals(handle_of(data), to_c(key), size(numbers, kind=int64), &
                              c_loc(numbers)), stat)
    call narrow(numbers, values)
  end subroutine

  subroutine widen(values, numbers)
    real(wp), intent(in), contiguous, target :: values(..)
    real(c_double), allocatable, intent(out) :: numbers(:)
    real(wp), pointer :: flat(:)
    allocate (numbers(size(values, kind=int64)))
    if (size(numbers) == 0) return
    call c_f_pointer(c_loc(values), flat, shape(numbers, int64))
    numbers(:) = flat
  end subroutine

  subroutine narrow(numbers, values)
    real(c_double), intent(in) :: numbers(:)
    real(wp), intent(inout), contiguous, target :: values(..)
    real(wp), pointer :: flat(:)
    if (size(numbers) == 0) return
    call c_f_pointer(c_loc(values), flat, shape(numbers, int64))
    flat = real(numbers, wp)
  end subroutine
