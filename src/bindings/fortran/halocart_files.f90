! Checkpoints, and the user's own state in them. Its reals are in reals.inc.
module halocart_files
  use, intrinsic :: iso_c_binding
  use halocart_base
  implicit none
  private
  public :: halocart_write_checkpoint, halocart_read_checkpoint, halocart_set, halocart_get, &
            halocart_count

  !> A number, a list of numbers or a text, by name. Not collective.
  interface halocart_set
    module procedure set_int32, set_int64, set_text
  end interface
  interface halocart_get
    module procedure get_int32, get_int64, get_text
  end interface

contains

  !> The step is an int32 or int64, and the time a real32 or real64. The file appears, or replaces
  !> an older one, only when it is whole and on disk. Collective.
  subroutine halocart_write_checkpoint(path, fields, keywords, step, time, data, stat)
    character(*), intent(in) :: path
    type(halocart_field), intent(in) :: fields(..)
    type(keywords_follow), intent(in), optional :: keywords
    class(*), intent(in), optional :: step, time
    type(halocart_user_data), intent(in), optional :: data
    integer, intent(out), optional :: stat
    integer(int64) :: wide_step
    real(real64) :: wide_time
    type(c_ptr) :: entries
    integer(c_int) :: status
    call widen(step, time, wide_step, wide_time, status)
    call require(.not. present(keywords), "give step, time and data by keyword", status)
    call agree(state_of(fields), status)
    entries = c_null_ptr
    if (present(data)) entries = data%handle
    if (status == halocart_ok) then
      status = c_write(to_c(path), size(fields), handles_of(fields), wide_step, wide_time, entries)
    end if
    call conclude(status, stat)
  end subroutine

  !> Loads the fields by name from a file of any split, and exchanges the ghosts of wrapped ones.
  !> Where the file cannot serve, all stays as it was. Collective.
  subroutine halocart_read_checkpoint(path, fields, keywords, step, time, data, stat)
    character(*), intent(in) :: path
    type(halocart_field), intent(in) :: fields(..)
    type(keywords_follow), intent(in), optional :: keywords
    class(*), intent(inout), optional :: step, time
    type(halocart_user_data), intent(inout), optional :: data
    integer, intent(out), optional :: stat
    integer(int64) :: wide_step
    real(real64) :: wide_time
    type(c_ptr) :: entries
    integer(c_int) :: status
    call widen(step, time, wide_step, wide_time, status)
    call require(.not. present(keywords), "give step, time and data by keyword", status)
    call agree(state_of(fields), status)
    entries = c_null_ptr
    if (present(data)) entries = handle_of(data)
    if (status == halocart_ok) then
      status = c_read(to_c(path), size(fields), handles_of(fields), wide_step, wide_time, entries)
    end if
    if (status == halocart_ok .and. present(step)) then
      select type (step)
      type is (integer(int32))
        call require(fits(wide_step), "the checkpoint's step needs an int64", status)
        if (status == halocart_ok) step = int(wide_step, int32)
      type is (integer(int64))
        step = wide_step
      end select
    end if
    if (status == halocart_ok .and. present(time)) then
      select type (time)
      type is (real(real32))
        time = real(wide_time, real32)
      type is (real(real64))
        time = wide_time
      end select
    end if
    call conclude(status, stat)
  end subroutine

  subroutine widen(step, time, wide_step, wide_time, status)
    class(*), intent(in), optional :: step, time
    integer(int64), intent(out) :: wide_step
    real(real64), intent(out) :: wide_time
    integer(c_int), intent(out) :: status
    status = halocart_ok
    wide_step = 0
    wide_time = 0
    if (present(step)) then
      select type (step)
      type is (integer(int32))
        wide_step = step
      type is (integer(int64))
        wide_step = step
      class default
        call require(.false., "step must be an int32 or int64", status)
      end select
    end if
    if (present(time)) then
      select type (time)
      type is (real(real32))
        wide_time = time
      type is (real(real64))
        wide_time = time
      class default
        call require(.false., "time must be a real32 or real64", status)
      end select
    end if
  end subroutine

  elemental logical function fits(number)
    integer(int64), intent(in) :: number
    fits = number <= huge(0_int32) .and. number + 1 >= -huge(0_int32)
  end function

  !> How many numbers a key holds: 1 for a text, and 0 where it is missing. Not collective.
  integer function halocart_count(data, key)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    integer(int64) :: count
    call conclude(c_count(handle_of(data), to_c(key), count))
    halocart_count = int(count)
  end function

  subroutine set_int64(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    integer(int64), intent(in), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call conclude(c_set_integers(handle_of(data), to_c(key), size(values, kind=int64), &
                                 c_loc(values)), stat)
  end subroutine

  subroutine get_int64(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    integer(int64), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    call conclude(c_get_integers(handle_of(data), to_c(key), size(values, kind=int64), &
                                 c_loc(values)), stat)
  end subroutine

  subroutine set_int32(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    integer(int32), intent(in), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    integer(int32), pointer :: flat(:)
    call c_f_pointer(c_loc(values), flat, [size(values)])
    call set_int64(data, key, int(flat, int64), stat)
  end subroutine

  subroutine get_int32(data, key, values, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    integer(int32), intent(inout), contiguous, target :: values(..)
    integer, intent(out), optional :: stat
    integer(int32), pointer :: flat(:)
    integer(int64) :: wide(size(values))
    integer(c_int) :: status
    wide = 0
    call get_int64(data, key, wide, status)
    call require(all(fits(wide)), "'"//trim(key)//"' in the user data needs an int64", status)
    call conclude(status, stat)
    call c_f_pointer(c_loc(values), flat, [size(values)])
    if (status == halocart_ok) flat = int(wide, int32)
  end subroutine

  subroutine set_text(data, key, text, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key, text
    integer, intent(out), optional :: stat
    call conclude(c_set_text(handle_of(data), to_c(key), to_c(text)), stat)
  end subroutine

  subroutine get_text(data, key, text, stat)
    type(halocart_user_data), intent(inout) :: data
    character(*), intent(in) :: key
    character(*), intent(inout) :: text
    integer, intent(out), optional :: stat
    type(c_ptr) :: address
    integer(c_int) :: status
    status = c_get_text(handle_of(data), to_c(key), address)
    if (status == halocart_ok) then
      call require(c_length(address) <= len(text), &
                   "the text '"//trim(key)//"' is longer than its variable", status)
    end if
    if (status == halocart_ok) text = from_c(address)
    call conclude(status, stat)
  end subroutine
end module
