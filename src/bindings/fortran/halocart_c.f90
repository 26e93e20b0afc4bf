! The C functions behind the module halocart; see halocart.h and support.cpp.
module halocart_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: absent = -huge(0_c_int)
  integer(c_int), parameter :: type_double = 0, type_float = 1

  type, bind(c) :: grid_options
    integer(c_int64_t) :: cells(3) = 1
    real(c_double) :: lower(3) = 0, upper(3) = 1
    integer(c_int) :: periodic(3) = 0, ranks(3) = 0
    type(c_ptr) :: faces(3) = c_null_ptr
  end type

  type, bind(c) :: field_options
    integer(c_int) :: value_type = type_double, halo(3) = 1, location = 0, components = 1
    integer(c_int64_t) :: strides(4) = 0
    integer(c_int) :: shared_faces = 0, on_device = 0
  end type

  type, bind(c) :: probe_options
    integer(c_int) :: interpolation = 0, outside_is_nan = 0
  end type

  type, bind(c) :: fortran_array
    type(c_ptr) :: base = c_null_ptr
    integer(c_int) :: value_type = type_double
    integer(c_int64_t) :: lower(4) = 1, extents(4) = 1, strides(4) = 0
  end type

  type, bind(c) :: fortran_wrapping
    type(fortran_array) :: array
    integer(c_int64_t) :: corner = 0
  end type

  abstract interface
    subroutine freeing(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function giving_box(handle, first, count) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(out) :: first(3), count(3)
    end function

    integer(c_int) function taking_array(handle, count, values) bind(c)
      import
      type(c_ptr), value :: handle, values
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function sampling(probes, field_count, fields, size, values) bind(c)
      import
      type(c_ptr), value :: probes
      integer(c_int), value :: field_count
      type(c_ptr), intent(in) :: fields(*)
      integer(c_int64_t), value :: size
      real(c_double), intent(inout) :: values(*)
    end function

    integer(c_int) function combining(probes, width, size, numbers) bind(c)
      import
      type(c_ptr), value :: probes
      integer(c_int), value :: width
      integer(c_int64_t), value :: size
      real(c_double), intent(inout) :: numbers(*)
    end function

    integer(c_int) function keyed(data, key, count, values) bind(c)
      import
      type(c_ptr), value :: data, values
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), value :: count
    end function
  end interface

  procedure(freeing), bind(c, name="halocart_grid_free") :: c_grid_free
  procedure(freeing), bind(c, name="halocart_field_free") :: c_field_free
  procedure(freeing), bind(c, name="halocart_probes_free") :: c_probes_free
  procedure(freeing), bind(c, name="halocart_user_data_free") :: c_user_data_free
  procedure(giving_box), bind(c, name="halocart_grid_block") :: c_grid_block
  procedure(giving_box), bind(c, name="halocart_field_block") :: c_field_block
  procedure(taking_array), bind(c, name="halocart_field_copy_from") :: c_copy_from
  procedure(taking_array), bind(c, name="halocart_field_copy_to") :: c_copy_to
  procedure(taking_array), bind(c, name="halocart_probes_move_to") :: c_move_to
  procedure(sampling), bind(c, name="halocart_probes_sample") :: c_sample
  procedure(sampling), bind(c, name="halocart_probes_sample_owned") :: c_sample_owned
  procedure(combining), bind(c, name="halocart_probes_average") :: c_average
  procedure(combining), bind(c, name="halocart_probes_sum") :: c_sum
  procedure(combining), bind(c, name="halocart_probes_min") :: c_min
  procedure(combining), bind(c, name="halocart_probes_max") :: c_max
  procedure(keyed), bind(c, name="halocart_user_data_set_integers") :: c_set_integers
  procedure(keyed), bind(c, name="halocart_user_data_get_integers") :: c_get_integers
  procedure(keyed), bind(c, name="halocart_user_data_set_reals") :: c_set_reals
  procedure(keyed), bind(c, name="halocart_user_data_get_reals") :: c_get_reals

  interface
    type(c_ptr) function c_message() bind(c, name="halocart_message")
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    subroutine c_stop() bind(c, name="halocart_fortran_stop")
    end subroutine

    integer(c_int) function c_fail(message) bind(c, name="halocart_fortran_fail")
      import
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_int) function c_agree(status, state, comm) bind(c, name="halocart_fortran_agree")
      import
      integer(c_int), value :: status
      type(c_ptr), value :: state
      integer(c_int), intent(in), optional :: comm
    end function

    type(c_ptr) function c_state(grid) bind(c, name="halocart_fortran_state")
      import
      type(c_ptr), value :: grid
    end function

    integer(c_int) function c_require_owned(probes, width, size) &
        bind(c, name="halocart_fortran_require_owned")
      import
      type(c_ptr), value :: probes
      integer(c_int), value :: width
      integer(c_int64_t), value :: size
    end function

    integer(c_int) function c_grid(comm, options, open_axes, first, last, grid) &
        bind(c, name="halocart_fortran_grid")
      import
      integer(c_int), value :: comm, open_axes
      type(grid_options), intent(in) :: options
      integer(c_int), intent(in), optional :: first(3), last(3)
      type(c_ptr), intent(inout) :: grid
    end function

    integer(c_int) function c_wrap(grid, name, problem, ghosts, first, options, wrapping, field) &
        bind(c, name="halocart_fortran_wrap")
      import
      type(c_ptr), value :: grid
      character(kind=c_char), intent(in) :: name(*), problem(*)
      integer(c_int), intent(in) :: ghosts(3), first(3)
      type(field_options), intent(in) :: options
      type(fortran_wrapping), intent(inout) :: wrapping
      type(c_ptr), intent(inout) :: field
    end function

    integer(c_int) function c_require_shape(field, rank, shape) &
        bind(c, name="halocart_fortran_require_shape")
      import
      type(c_ptr), value :: field
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    integer(c_int) function c_rebind(field, wrapping, array) bind(c, name="halocart_fortran_rebind")
      import
      type(c_ptr), value :: field
      type(fortran_wrapping), intent(in) :: wrapping
      type(fortran_array), intent(in) :: array
    end function

    integer(c_int) function c_field(grid, name, options, field) &
        bind(c, name="halocart_field_create")
      import
      type(c_ptr), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(field_options), intent(in) :: options
      type(c_ptr), intent(inout) :: field
    end function

    integer(c_int) function c_exchange(count, fields) bind(c, name="halocart_exchange_halos")
      import
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: fields(*)
    end function

    integer(c_int) function c_probes(grid, count, points, options, probes) &
        bind(c, name="halocart_probes_create")
      import
      type(c_ptr), value :: grid
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: points(*)
      type(probe_options), intent(in) :: options
      type(c_ptr), intent(inout) :: probes
    end function

    integer(c_int) function c_owners(probes, point, count, ranks) &
        bind(c, name="halocart_probes_owners")
      import
      type(c_ptr), value :: probes
      integer(c_int64_t), value :: point
      integer(c_int), intent(inout) :: count, ranks(8)
    end function

    integer(c_int) function c_owned(probes, count, indices) &
        bind(c, name="halocart_probes_owned_indices")
      import
      type(c_ptr), value :: probes
      integer(c_int64_t), intent(inout) :: count
      type(c_ptr), intent(inout) :: indices
    end function

    integer(c_int) function c_inject(probes, field, size, amounts) &
        bind(c, name="halocart_probes_inject")
      import
      type(c_ptr), value :: probes, field
      integer(c_int64_t), value :: size
      real(c_double), intent(in) :: amounts(*)
    end function

    integer(c_int) function c_query(field_count, fields, count, points, options, size, values) &
        bind(c, name="halocart_query")
      import
      integer(c_int), value :: field_count
      type(c_ptr), intent(in) :: fields(*)
      integer(c_int64_t), value :: count, size
      real(c_double), intent(in) :: points(*)
      type(probe_options), intent(in) :: options
      real(c_double), intent(inout) :: values(*)
    end function

    integer(c_int) function c_write(path, count, fields, step, time, data) &
        bind(c, name="halocart_write_checkpoint")
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: fields(*)
      integer(c_int64_t), value :: step
      real(c_double), value :: time
      type(c_ptr), value :: data
    end function

    integer(c_int) function c_read(path, count, fields, step, time, data) &
        bind(c, name="halocart_read_checkpoint")
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: fields(*)
      integer(c_int64_t), intent(inout) :: step
      real(c_double), intent(inout) :: time
      type(c_ptr), value :: data
    end function

    integer(c_int) function c_user_data(data) bind(c, name="halocart_user_data_create")
      import
      type(c_ptr), intent(inout) :: data
    end function

    integer(c_int) function c_count(data, key, count) bind(c, name="halocart_user_data_count")
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), intent(inout) :: count
    end function

    integer(c_int) function c_set_text(data, key, text) bind(c, name="halocart_user_data_set_text")
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function

    integer(c_int) function c_get_text(data, key, text) bind(c, name="halocart_user_data_get_text")
      import
      type(c_ptr), value :: data
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(inout) :: text
    end function
  end interface
end module
