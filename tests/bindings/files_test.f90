! Metadata, snapshots, logs and writes in the background. test_bindings.py looks at the files.
module files_test
  use checking
  implicit none
  private
  public :: test_files

contains

  subroutine test_files()
    call test_metadata()
    call test_output()
  end subroutine

  subroutine test_metadata()
    type(halocart_user_data) :: data
    real(real64), allocatable :: y(:)
    real(real64) :: time, upper(3)
    integer :: step, counts(3), seeds(2), n, stat
    logical :: periodic(3)
    character(5), allocatable :: names(:)
    character(4), allocatable :: short(:)
    call halocart_read_metadata("state.h5", step=step, time=time, data=data, cells=counts, upper=upper, &
                                periodic=periodic, y=y)
    call halocart_get(data, "seeds", seeds)
    call check(step == 12 .and. nint(4*time) == 3 .and. all(seeds == [4, 5]) .and. all(counts == cells) .and. &
               all(nint(upper) == cells) .and. all(periodic .eqv. [.false., .true., .false.]) .and. &
               all(nint(y) == [(n, n=0, 8)]), "a file's metadata")
    call halocart_read_metadata("types.h5", fields=names)
    call check(size(names) == 7 .and. names(1) == "even" .and. names(7) == "z", "its fields")
    call halocart_read_metadata("types.h5", fields=short, stat=stat)
    call expect(stat, "the name 'large' is longer")
    call halocart_read_metadata("state.h5", cells=counts(:2), stat=stat)
    call expect(stat, "cells needs 3 entries")
    call halocart_read_metadata("none.h5", stat=stat)
    call expect(stat, "none.h5")
    call halocart_free(data)
  end subroutine

  !> It leaves two logs open and a checkpoint under way, for MPI_Finalize.
  subroutine test_output()
    real(real64), allocatable, target, save :: u(:, :, :)
    type(halocart_field) :: field
    type(halocart_snapshots) :: series
    type(halocart_log) :: table, log
    integer :: step, stat
    logical :: done
    allocate (u(first(1) - 1:last(1) + 1, 0:5, 0:4))
    call halocart_wrap(field, grid, "u", u)
    call halocart_create_snapshots(series, "series ", stride=[2, 1, 1], z=2.4_real64, single_precision=.true.)
    call halocart_create_log(table, "logs/probes.csv", probes, field, names=["a,b", "c  ", "   ", "d  ", "e  "])
    call halocart_create_log(log, "logs/probes.h5", probes, field)
    do step = 1, 4
      u(:, :, :) = step
      call halocart_write_log(table, step, 0.5*step)
      call halocart_write_log(log, step, 0.5*step)
      call halocart_write_snapshot(series, field, step, 0.5*step, background=step > 2)
      u(:, :, :) = -1
    end do
    call halocart_free(series)
    call halocart_write_log(table, 4, 2.0, stat)
    call expect(stat, "steps must rise")
    call halocart_free(table)
    call halocart_create_log(table, "logs/probes.csv", probes, field, names=["a,b", "c  ", "p2 ", "d  ", "e  "])
    call halocart_write_log(table, 1, 0.5, stat)
    call expect(stat, "would drop them all")
    call halocart_free(table)
    call halocart_create_log(table, "logs/probes.csv", probes, field, names=["a,b", "c  ", "p2 ", "d  ", "e  "])
    call halocart_write_log(table, 3, 1.5)

    call halocart_write_checkpoint("background.h5", field, step=1, background=.true.)
    done = .false.
    do while (.not. done)
      call halocart_poll_files(grid, done)
    end do
    call halocart_read_metadata("background.h5", step=step)
    call check(step == 1, "a file after polling")
    call halocart_write_checkpoint("background.h5", field, step=2, background=.true.)
    call halocart_wait_for_files(grid)
    call halocart_read_metadata("background.h5", step=step)
    call check(step == 2, "a file after waiting")
    u(:, :, :) = 3
    call halocart_write_checkpoint("background.h5", field, step=3, background=.true.)
    call halocart_free(field)
    deallocate (u)
    call halocart_write_log(log, 5, 2.5, stat)
    call expect(stat, "has been freed")
  end subroutine
end module
