! Problems whose exact solutions the Poisson solver's scheme has too.
module solver_test
  use checking
  implicit none
  private
  public :: test_solver

contains

  subroutine test_solver()
    call test_walls()
    call test_layers()
  end subroutine

  elemental real(real64) function saddle(x, z)
    real(real64), intent(in) :: x, z
    saddle = x*z - 2*x + 5
  end function

  subroutine test_walls()
    real(real64), allocatable, target :: u(:, :, :, :), f(:, :, :)
    real(real64), allocatable :: x(:, :, :), z(:, :, :)
    type(halocart_field) :: u_field, f_field, vector
    type(halocart_solver) :: solver
    integer :: i, j, k, iterations, stat
    real(real64) :: residual
    allocate (u(2, first(1) - 1:last(1) + 1, 0:5, first(3) - 1:last(3) + 1), source=-1.0_real64)
    allocate (f(first(1):last(1), 4, first(3):last(3)))
    allocate (x, z, mold=f)
    do concurrent (i=first(1):last(1), j=1:4, k=first(3):last(3))
      x(i, j, k) = i - 0.5_real64
      z(i, j, k) = k - 0.5_real64
    end do
    f(:, :, :) = -0.25_real64*saddle(x, z)
    call halocart_wrap(u_field, grid, "u", u(2, :, :, :))
    call halocart_wrap(f_field, grid, "f", f)
    call halocart_create_solver(solver, grid)
    call halocart_solve(solver, u_field, f_field, stat=stat)
    call expect(stat, "remove_imbalance")
    call halocart_set_wall(solver, halocart_x_lower, halocart_dirichlet, 5.0)
    call halocart_set_wall(solver, halocart_x_upper, halocart_neumann, z(last(1), :, :) - 2)
    call halocart_set_wall(solver, halocart_z_lower, halocart_dirichlet, saddle(x(:, :, first(3)), 0.0_real64))
    call halocart_set_wall(solver, halocart_z_upper, halocart_robin(2.0, 3.0), &
                           2*saddle(x(:, :, last(3)), 6.0_real64) + 3*x(:, :, last(3)))
    call halocart_solve(solver, u_field, f_field, shift=0.25, max_iterations=1, stat=stat)
    call expect(stat, "converge")
    call check(all(abs(u + 1) <= 0), "u after an error")
    call halocart_solve(solver, u_field, f_field, shift=0.25, tolerance=1e-13_real64, iterations=iterations, &
                        residual=residual)
    call check(all(abs(u(2, first(1):last(1), 1:4, first(3):last(3)) - saddle(x, z)) < 1e-8_real64), "walls")
    call check(all(abs(u(2, first(1):last(1), 0, first(3):last(3)) - saddle(x(:, 1, :), z(:, 1, :))) < 1e-8_real64), &
               "the solution's ghosts")
    call check(all(abs(u(1, :, :, :) + 1) <= 0) .and. (first(1) > 1 .or. all(abs(u(2, first(1) - 1, :, :) + 1) <= 0)), &
               "nothing else")
    call check(iterations > 1 .and. iterations < 30 .and. residual > 0 .and. residual < 1e-9_real64, "its report")

    call halocart_set_wall(solver, halocart_x_upper, halocart_neumann, transpose(z(last(1), :, :)), stat)
    call expect(stat, "the wall's values need the shape (4, 3)")
    call halocart_set_wall(solver, halocart_y_lower, halocart_neumann, 0.0, stat)
    call expect(stat, "periodic")
    call halocart_set_wall(solver, halocart_all_walls, halocart_dirichlet, real(me), stat)
    call expect(stat, "set_wall")
    call halocart_wrap(vector, grid, "vector", u, components_first=.true.)
    call halocart_solve(solver, vector, f_field, stat=stat)
    call expect(stat, "the solver's u needs one real component")
    call halocart_free(solver)
    call halocart_free(u_field)
    call halocart_free(f_field)
    call halocart_free(vector)
  end subroutine

  !> In a plane and in single precision. Conductivities of 1 and 3 in series meet at u = 3/4.
  subroutine test_layers()
    real(real32), allocatable, target :: u(:, :), beta(:, :), along_x(:, :), along_y(:, :)
    real(real32), allocatable :: exact(:, :)
    type(halocart_grid) :: plane
    type(halocart_field) :: u_field, f_field, cells_field, faces(2)
    type(halocart_solver) :: solver
    integer :: from(2), to(2), i, stat
    call halocart_create_grid(plane, MPI_COMM_WORLD, [24, 8], ranks=[6, 2])
    call halocart_block(plane, from, to)
    allocate (u(from(1):to(1), 4), along_x(from(1):to(1) + 1, 4), along_y(from(1):to(1), 5), source=1.0)
    allocate (beta, exact, mold=u)
    do i = from(1), to(1)
      beta(i, :) = merge(1, 3, i <= 12)
      exact(i, :) = merge((i - 0.5)/16, 0.5 + (i - 0.5)/48, i <= 12)
    end do
    along_x(:, :) = spread([(merge(1.5, merge(1.0, 3.0, i < 13), i == 13), i=from(1), to(1) + 1)], 2, 4)
    call halocart_wrap(u_field, plane, "u", u)
    call halocart_create_field(f_field, plane, "f")
    call halocart_wrap(cells_field, plane, "beta", beta)
    call halocart_wrap(faces(1), plane, "along x", along_x, location=halocart_x_face, shared_faces=.true.)
    call halocart_wrap(faces(2), plane, "along y", along_y, location=halocart_y_face, shared_faces=.true.)
    call halocart_create_solver(solver, plane)
    call halocart_set_wall(solver, halocart_x_lower, halocart_dirichlet, 0.0)
    call halocart_set_wall(solver, halocart_x_upper, halocart_dirichlet, spread(1.0, 1, merge(4, 0, to(1) == 24)))
    call halocart_solve(solver, u_field, f_field, beta=cells_field, sigma=f_field)
    call check(all(abs(u - exact) < 1e-6), "beta in the cells")
    u(:, :) = 0
    call halocart_solve(solver, u_field, f_field, beta=faces)
    call check(all(abs(u - exact) < 1e-6), "beta on the faces")
    call halocart_solve(solver, u_field, f_field, beta=faces(2:1:-1), stat=stat)
    call expect(stat, "the solver's beta needs one real component at x_face")
    call halocart_solve(solver, u_field, f_field, beta=f_field, stat=stat)
    call expect(stat, "above 0")
  end subroutine
end module
