"""Stencil simulations on a 3D grid that is split over MPI ranks, with the same bits on any split.

A *collective* call must be made by all ranks of its grid, in the same order and with the same
arguments. Call halocart from one thread.
"""

from . import _core, _numpy  # noqa: F401  (the second registers itself)
from ._accessors import (
    Accessor,
    PerRound,
    Position,
    Table,
    Value,
    per_round,
    position,
    random,
    table,
)
from ._errors import DamagedFile, Error, KernelError, Unbalanced
from ._field import Field, resample, swap_values
from ._files import Metadata, Snapshots, read_checkpoint, read_dataset, write_checkpoint
from ._grid import Box, Grid, read_grid
from ._kernel import Kernel, kernel
from ._logs import StoredLog
from ._maths import (
    acos,
    asin,
    atan,
    atan2,
    cbrt,
    ceil,
    clip,
    copysign,
    cos,
    cosh,
    exp,
    expm1,
    floor,
    flush,
    log,
    log1p,
    maximum,
    minimum,
    round,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    where,
)
from ._open import open
from ._probes import ProbeLog, Probes, query
from ._program import Program
from ._reductions import dot, max, min, norm, sum
from ._solver import Convergence, PoissonSolver
from ._stored import StoredSeries, StoredState
from ._walls import Condition, custom, dirichlet, neumann, robin

__version__: str = _core.version
__all__ = [
    "Accessor",
    "Box",
    "Condition",
    "Convergence",
    "DamagedFile",
    "Error",
    "Field",
    "Grid",
    "Kernel",
    "KernelError",
    "Metadata",
    "PerRound",
    "PoissonSolver",
    "Position",
    "ProbeLog",
    "Probes",
    "Program",
    "Snapshots",
    "StoredLog",
    "StoredSeries",
    "StoredState",
    "Table",
    "Unbalanced",
    "Value",
    "acos",
    "asin",
    "atan",
    "atan2",
    "cbrt",
    "ceil",
    "clip",
    "copysign",
    "cos",
    "cosh",
    "custom",
    "dirichlet",
    "dot",
    "exp",
    "expm1",
    "floor",
    "flush",
    "kernel",
    "log",
    "log1p",
    "max",
    "maximum",
    "min",
    "minimum",
    "neumann",
    "norm",
    "open",
    "per_round",
    "position",
    "query",
    "random",
    "read_checkpoint",
    "read_dataset",
    "read_grid",
    "resample",
    "robin",
    "round",
    "sin",
    "sinh",
    "sqrt",
    "sum",
    "swap_values",
    "table",
    "tan",
    "tanh",
    "where",
    "write_checkpoint",
]
