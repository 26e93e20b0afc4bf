"""The Poisson solver."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from ._arguments import real, small
from ._errors import Error
from ._field import Field, handle_or_none, handles, met_for
from ._grid import Grid


class Convergence(NamedTuple):
    """How a solve has ended."""

    iterations: int
    residual: float
    """The root mean square by volume."""
    relative_residual: float
    """Over the one that a constant `u` leaves."""
    imbalance: float
    """The constant that was taken off `f`."""


class PoissonSolver:
    """Solves div(beta grad u) - (sigma + shift) u = f at cell centres, by multigrid. Collective.

    The result has the same bits on every split. Keep the solver for further solves on its grid.
    """

    def __init__(self, grid: Grid) -> None:
        self._handle = _core.PoissonSolver(grid._handle)

    def solve(
        self,
        u: Field,
        f: Field,
        *,
        beta: float | Field | Sequence[Field] = 1.0,
        sigma: Field | None = None,
        shift: float = 0.0,
        tolerance: float = 1e-10,
        absolute_tolerance: float = 0.0,
        max_iterations: int = 100,
        min_iterations: int = 0,
        remove_imbalance: bool = False,
    ) -> Convergence:
        """Raises `Error` where it does not converge. All fields hold float64. Collective.

        Args:
            u: It holds the first guess and then the solution, and its walls are the equation's.
                Where they leave a constant free, the solution has mean 0.
            f: The right-hand side.
            beta: Above 0: a number, a field at the cell centres, or three on the x, y and z faces.
            sigma: A field of values of 0 or more.
            shift: A number of 0 or more.
            tolerance: The relative residual at which it ends.
            absolute_tolerance: The residual at which it ends.
            max_iterations: The most that it may take.
            min_iterations: For short time steps, whose guess would never change otherwise.
            remove_imbalance: With only Neumann walls, `f` must balance their flux. An imbalance of
                up to 1% is taken off `f`. A larger one raises `Unbalanced`, unless this is set.
        """
        fields = handles(beta) if isinstance(beta, Field | Sequence) else []
        if isinstance(beta, Sequence) and len(fields) != 3:
            raise Error(f"beta on the faces needs three fields, but got {len(fields)}")
        unknown, given = met_for("solve", [u, f])
        found = self._handle.solve(
            unknown,
            given,
            1.0 if fields else real("beta", beta),
            fields,
            handle_or_none(sigma),
            real("shift", shift),
            real("tolerance", tolerance),
            real("absolute_tolerance", absolute_tolerance),
            small("max_iterations", max_iterations),
            bool(remove_imbalance),
            small("min_iterations", min_iterations),
        )
        return Convergence(*found)
