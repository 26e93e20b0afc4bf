! A code with its own interpolation only needs the mean over the ranks that hold each point. Here a
! rank's own value is its number, so on 2 x 2 x 2 ranks the centre reads 3.5.
program average
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocart
  implicit none
  type(halocart_grid) :: grid
  type(halocart_probes) :: probes
  real(real64) :: points(3, 2)
  real(real64), allocatable :: values(:)
  integer, allocatable :: mine(:)
  integer :: rank, n

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call halocart_create_grid(grid, MPI_COMM_WORLD, [16, 16, 16], ranks=[2, 2, 2])
  points = reshape([0.5_real64, 0.5_real64, 0.5_real64, 0.5_real64, 0.2_real64, 0.2_real64], [3, 2])

  call halocart_create_probes(probes, grid, points)
  allocate (mine, source=halocart_owned_indices(probes))
  values = [(my_value_at(points(:, mine(n))), n=1, size(mine))]
  call halocart_average(probes, values)  ! now values(n) is the mean at points(:, mine(n))

  if (rank == 0) print "(*(f5.2))", values
  call MPI_Finalize()

contains

  real(real64) function my_value_at(point)
    real(real64), intent(in) :: point(3)
    my_value_at = rank + point(1) - 0.5_real64
  end function
end program
