! Diffusion around obstacles, which a logical mask marks. It computes its interior while the halos
! travel, logs a probe, writes snapshots, and saves in the background. Each run adds 40 steps.
!
!   mpiexec -n 4 example-overlap
program overlap
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocart
  implicit none

  real(real64), allocatable, target :: u(:, :)
  real(real64), allocatable :: change(:, :)
  logical, allocatable, target :: fluid(:, :)
  type(halocart_grid) :: grid
  type(halocart_field) :: field, mask
  type(halocart_probes) :: probes
  type(halocart_log) :: log
  type(halocart_snapshots) :: series
  integer :: first(2), last(2), step, i, j
  logical :: saved

  call MPI_Init()
  call halocart_create_grid(grid, MPI_COMM_WORLD, [48, 32])
  call halocart_block(grid, first, last)
  allocate (u(first(1) - 1:last(1) + 1, first(2) - 1:last(2) + 1), source=0.0_real64)
  allocate (change, mold=u)
  allocate (fluid(first(1) - 1:last(1) + 1, first(2) - 1:last(2) + 1), source=.false.)
  do concurrent (i=first(1):last(1), j=first(2):last(2))
    fluid(i, j) = mod(i, 8) > 2 .or. mod(j, 8) > 2
    u(i, j) = merge(1, 0, i < 20)
  end do
  call halocart_wrap(field, grid, "u", u)
  call halocart_wrap(mask, grid, "fluid", fluid)
  call halocart_exchange_halos(mask)
  call halocart_create_probes(probes, grid, reshape([0.45_real64, 0.4_real64], [2, 1]))
  step = 0
  inquire (file="out/state.h5", exist=saved)
  if (saved) call halocart_read_checkpoint("out/state.h5", [field, mask], step=step)

  call halocart_create_log(log, "out/probes.csv", probes, field, overwrite=.true.)
  call halocart_create_snapshots(series, "out")
  do step = step + 1, step + 40
    call halocart_start_exchange(field, faces_only=.true.)
    call find_changes(first + 1, last - 1)  ! these read no ghost
    call halocart_finish_exchange(field)
    call find_changes_in_rim()
    u(first(1):last(1), first(2):last(2)) = u(first(1):last(1), first(2):last(2)) + &
                                            change(first(1):last(1), first(2):last(2))

    call halocart_write_log(log, step, 0.2_real64*step)
    if (mod(step, 20) == 10) call halocart_write_snapshot(series, field, step, 0.2_real64*step)
    if (mod(step, 20) == 0) then
      call halocart_write_checkpoint("out/state.h5", [field, mask], step=step, background=.true.)
    end if
    call halocart_poll_files(grid)
  end do
  call MPI_Finalize()

contains

  subroutine find_changes(from, to)
    integer, intent(in) :: from(2), to(2)
    do concurrent (i=from(1):to(1), j=from(2):to(2))
      change(i, j) = 0.2_real64*sum([u(i - 1, j), u(i + 1, j), u(i, j - 1), u(i, j + 1)] - u(i, j), &
                                    fluid(i, j) .and. &
                                    [fluid(i - 1, j), fluid(i + 1, j), fluid(i, j - 1), fluid(i, j + 1)])
    end do
  end subroutine

  subroutine find_changes_in_rim()
    call find_changes(first, [last(1), first(2)])
    call find_changes(first, [first(1), last(2)])
    call find_changes([first(1), last(2)], last)
    call find_changes([last(1), first(2)], last)
  end subroutine
end program
