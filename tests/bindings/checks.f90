! What the Fortran tests share. They run on 12 ranks: 20, 50 and 30 cells along x, two blocks along y,
! which is periodic, and two along z. Cells are unit cubes, and x is the fastest in the order of the
! ranks, unlike in a Cartesian one.
module checking
  use, intrinsic :: iso_c_binding, only: c_bool
  use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real32, real64
  use mpi_f08
  use halocart
  implicit none

  integer, parameter :: cells(3) = [100, 8, 6], cuts(0:3) = [0, 20, 70, 100]
  ! Inside, on a face, on an edge, at a corner, and at a corner on the periodic seam.
  real(real64), parameter :: points(3, 5) = reshape([real(real64) :: 10, 2, 1, 20, 2, 1, 70, 4, 1, &
                                                     70, 4, 3, 20, 8, 3], [3, 5])
  type(halocart_grid) :: grid
  type(halocart_probes) :: probes
  integer :: me, first(3), last(3), failures = 0, checks = 0

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    checks = checks + 1
    if (holds) return
    failures = failures + 1
    print "(a, i0, 4a)", "rank ", me, ": ", what, "; ", halocart_message()
  end subroutine

  logical function same(a, b)
    real(real64), intent(in) :: a(:), b(:)
    same = all(abs(a - b) <= 0)
  end function

  elemental real(real64) function label(i, j, k)
    integer, intent(in) :: i, j, k
    label = i + 1000*modulo(j - 1, 8) + 10000*k
  end function

  subroutine expect(stat, words)
    integer, intent(in) :: stat
    character(*), intent(in) :: words
    call check(all([stat == halocart_error, index(halocart_message(), words) > 0]), words)
  end subroutine
end module
