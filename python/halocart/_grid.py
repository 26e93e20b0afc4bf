"""Grids, and agreement between their ranks."""

from __future__ import annotations

import atexit
import os
import signal
import sys
import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Array,
    Doubles,
    PathLike,
    converted,
    flag,
    read_only,
    real,
    small,
    three,
    whole,
)
from ._errors import Error

if TYPE_CHECKING:
    from mpi4py import MPI

T = TypeVar("T")
Faces = ArrayLike | Callable[[float], float]
Corners = tuple[Sequence[int], Sequence[int]]


class Box(NamedTuple):
    """The global indices (i, j, k) from `lower` up to, but not including, `upper`."""

    lower: tuple[int, ...]
    upper: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        """That of an array [k, j, i] of its values."""
        return tuple(max(self.upper[a] - self.lower[a], 0) for a in (2, 1, 0))

    @property
    def slices(self) -> tuple[slice, ...]:
        """What picks its values out of an array [k, j, i] of the whole field."""
        return tuple(slice(self.lower[a], self.upper[a]) for a in (2, 1, 0))


def as_box(corners: Corners) -> Box:
    if not isinstance(corners, Sequence) or len(corners) != 2:
        raise Error(f"a box is a lower and an upper corner, each (i, j, k), but got {corners!r}")
    return Box(*(three("a box's corner", corner, whole) for corner in corners))


class Grid:
    """A 3D Cartesian grid, cut into one block for each rank. Only making one is collective.

    The first grid starts MPI, unless mpi4py has done so.

    Args:
        cells: How many there are along x, y and z.
        lower: The domain's lower corner.
        upper: The domain's upper corner.
        periodic: For each axis. An axis that is not periodic ends in two walls.
        ranks: How many there are along each axis; 0 lets halocart choose.
        x: Stretches that axis, in the place of `lower` and `upper`. It is a list of the
            `cells + 1` faces, or a function that gives a face for `s` from 0 to 1.
        y: Likewise.
        z: Likewise.
        comm: An mpi4py communicator. The default is all ranks.
    """

    def __init__(
        self,
        cells: Sequence[int] | int,
        lower: Sequence[float] | float = 0.0,
        upper: Sequence[float] | float = 1.0,
        *,
        periodic: Sequence[bool] | bool = False,
        ranks: Sequence[int] = (0, 0, 0),
        x: Faces | None = None,
        y: Faces | None = None,
        z: Faces | None = None,
        comm: MPI.Intracomm | None = None,
    ) -> None:
        counts = three("cells", cells, small)
        self._adopt(
            _core.make_grid(
                handle_of(comm),
                counts,
                three("lower", lower, real),
                three("upper", upper, real),
                three("periodic", periodic, flag),
                three("ranks", ranks, small),
                [faces_of(given, count) for given, count in zip((x, y, z), counts, strict=True)],
            )
        )

    def _adopt(self, handle: _core.Grid) -> None:
        self._handle = handle
        self._kinds: dict[tuple[Any, ...], object] = {}
        self._libraries: dict[str, _core.Library] = {}
        self._checks_everything = handle.checks_everything()
        self.rank: int = handle.rank()
        """This process's number among the grid's ranks."""
        self.size: int = handle.size()
        """The number of ranks."""
        self.ranks: tuple[int, ...] = tuple(handle.ranks())
        """The number of ranks along x, y and z."""
        self.cells: tuple[int, ...] = tuple(handle.cells())
        """The number of cells along x, y and z."""
        self.periodic: tuple[bool, ...] = tuple(handle.periodic())
        """For x, y and z."""
        self.faces: tuple[Doubles, ...] = tuple(read_only(handle.faces(a)) for a in range(3))
        """The coordinates of the `cells + 1` faces along x, y and z."""
        self.block: Box = as_box(handle.block())
        """This rank's cells."""

    @property
    def comm(self) -> MPI.Cartcomm:
        """The grid's ranks as an mpi4py communicator. It lasts as long as the grid."""
        from mpi4py import MPI

        handle_of(None)
        return MPI.Cartcomm(MPI.Comm.f2py(self._handle.comm()))

    def agree(self, work: Callable[[], T]) -> T:
        """Returns `work()`, which must not communicate. Collective.

        Where it raises on some ranks, the others raise `Error` with the lowest one's message.
        """
        return self._agree("grid.agree", work)

    def _agree(self, call: str, work: Callable[[], T]) -> T:
        try:
            result = work()
        except Exception as error:
            kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
            self._first_failure(call, f"{kind}{error}")
            raise
        if (message := self._first_failure(call, None)) is not None:
            raise Error(message)
        return result

    def _first_failure(self, call: str, message: str | None) -> str | None:
        first = self._first_rank_with(call, message is not None)
        if first is None:
            return None
        return self._handle.broadcast((message or "").encode(errors="replace"), first).decode()

    def _first_rank_with(self, call: str, condition: bool) -> int | None:
        return self._handle.meet(call, 0, condition)

    def _meet(self, call: str, *contents: bytes | Array) -> None:
        """Raises Error unless all ranks are in this call, with the same contents."""
        checksum = 0
        for content in contents if self.size > 1 else ():
            checksum = zlib.crc32(np.ascontiguousarray(content).data, checksum)
        self._handle.meet(call, checksum, False)

    def __repr__(self) -> str:
        return f"<halocart.Grid of {self.cells} cells on {self.ranks} ranks>"


def read_grid(
    path: PathLike, *, ranks: Sequence[int] = (0, 0, 0), comm: MPI.Intracomm | None = None
) -> Grid:
    """Makes the grid of a checkpoint or snapshot, on any number of ranks. Collective."""
    grid = Grid.__new__(Grid)
    grid._adopt(_core.read_grid(handle_of(comm), path, three("ranks", ranks, small)))
    return grid


def faces_of(given: Faces | None, cells: int) -> list[float] | None:
    if given is None:
        return None
    if callable(given):
        return [real("a face", given(n / max(cells, 1))) for n in range(cells + 1)]
    return [float(face) for face in converted("faces", given, np.float64).ravel()]


def handle_of(comm: MPI.Intracomm | None) -> int | None:
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is not None:
        theirs, ours = mpi.Get_library_version().rstrip("\0"), _core.mpi_version()
        if theirs != ours:
            raise Error(
                f"mpi4py uses {theirs.splitlines()[0]!r}, but halocart {ours.splitlines()[0]!r}; "
                "build both with one MPI, as with: pip install --no-binary mpi4py mpi4py"
            )
    if comm is None:
        return None
    if mpi is None or not isinstance(comm, mpi.Intracomm) or comm == mpi.COMM_NULL:
        raise Error(f"comm must be an intracommunicator of mpi4py, but is {comm!r}")
    return int(comm.py2f())


@atexit.register
def note_an_uncaught_exception() -> None:
    """Tells `_core` that this rank has failed, so that it ends the job and leaves no rank waiting.

    The exit status would come too late for that where mpi4py ends MPI.
    """
    if not hasattr(sys, "last_value"):
        return
    _core.note_failure()
    if not _core.has_started() and os.environ.get("PMI_SIZE", "1") != "1":
        # MPICH's launcher lets the other ranks wait for this one, unless a signal ends it.
        sys.stdout.flush()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
