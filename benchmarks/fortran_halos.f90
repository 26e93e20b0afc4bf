! Exchanges the halo of a Fortran array in place, and that of a field with storage of its own, in
! turns. Prints the array's speed over the field's.
!
!   mpiexec -n 2 benchmark-fortran-halos
program fortran_halos
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocart
  implicit none
  integer :: rank

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) print "(a)", "cells components   array, us   field, us   ratio  quartiles"
  call compare(32, 1, 2000)
  call compare(128, 1, 100)
  call compare(256, 1, 20)
  call compare(384, 1, 8)
  call compare(32, 5, 400)
  call compare(128, 5, 20)
  call MPI_Finalize()

contains

  !> The array has its components first, unlike a field.
  subroutine compare(n, components, repeats)
    integer, intent(in) :: n, components, repeats
    integer, parameter :: rounds = 21
    real(real64), allocatable, target :: u(:, :, :, :)
    real(real64) :: seconds(0:rounds, 2), ratios(rounds)
    type(halocart_grid) :: grid
    type(halocart_field) :: fields(2)
    integer :: first(3), last(3), round, which, repeat

    call halocart_create_grid(grid, MPI_COMM_WORLD, [n, n, n], periodic=[.true., .true., .true.])
    call halocart_block(grid, first, last)
    allocate (u(components, first(1) - 1:last(1) + 1, first(2) - 1:last(2) + 1, first(3) - 1:last(3) + 1), &
              source=1.0_real64)
    call halocart_wrap(fields(1), grid, "array", u, components_first=.true.)
    call halocart_create_field(fields(2), grid, "field", components=components)
    do round = 0, rounds  ! the first warms up
      do which = 1, 2
        call MPI_Barrier(MPI_COMM_WORLD)
        seconds(round, which) = MPI_Wtime()
        do repeat = 1, repeats
          call halocart_exchange_halos(fields(which))
        end do
        call MPI_Barrier(MPI_COMM_WORLD)
        seconds(round, which) = (MPI_Wtime() - seconds(round, which))/repeats
      end do
    end do
    ratios = seconds(1:, 2)/seconds(1:, 1)
    if (rank == 0) print "(i5, i11, 2f12.1, f8.2, 2f6.2)", n, components, &
      1e6_real64*ranked(seconds(1:, 1), 11), &
      1e6_real64*ranked(seconds(1:, 2), 11), ranked(ratios, 11), ranked(ratios, 6), ranked(ratios, 16)
    call halocart_free(fields(1))
    call halocart_free(fields(2))
    call halocart_free(grid)
  end subroutine

  !> The value at this place in ascending order.
  real(real64) function ranked(values, place)
    real(real64), intent(in) :: values(:)
    integer, intent(in) :: place
    integer :: n
    ranked = minval(values, mask=[(count(values <= values(n)) >= place, n=1, size(values))])
  end function
end program
