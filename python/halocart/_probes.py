"""Values at any coordinates, sources there, and logs of them."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Array,
    Doubles,
    Interpolation,
    PathLike,
    converted,
    interpolation_number,
    place_among,
    point_list,
    read_only,
    real,
    spread,
    texts,
    whole,
)
from ._errors import Error
from ._field import Field, as_given, field_list, handle_or_none, handles, met_for
from ._grid import Grid

Outside = Literal["error", "nan"]


def options(interpolation: Interpolation, outside: Outside) -> tuple[int, bool]:
    return interpolation_number(interpolation), bool(
        place_among("outside", outside, ("error", "nan"))
    )


def as_values(numbers: Doubles, dtype: np.dtype[Any], components: int) -> Array:
    """Of one field, from a row of numbers for each point."""
    values = np.ascontiguousarray(numbers).view(complex if dtype.kind == "c" else float)
    return values.reshape(-1) if components == 1 else values.reshape(-1, components)


def by_field(numbers: Doubles, given: Field | Sequence[Field]) -> Any:
    fields = field_list(given)
    widths = [field.components * (2 if field.dtype.kind == "c" else 1) for field in fields]
    parts = np.split(numbers.reshape(-1, sum(widths)), list(itertools.accumulate(widths)), axis=1)
    values = [
        as_values(part, f.dtype, f.components) for part, f in zip(parts, fields, strict=False)
    ]
    return values[0] if isinstance(given, Field) else values


class Probes:
    """A reusable plan for the values at some points. Every rank passes the same ones. Collective.

    Args:
        grid: That of the fields to sample.
        points: A list of (x, y, z).
        interpolation: From 1, 2 or 4 values along each axis. "cubic" needs a halo of 2.
        outside: Whether a point outside the domain is an `Error`, or reads as NaN.
    """

    def __init__(
        self,
        grid: Grid,
        points: ArrayLike,
        *,
        interpolation: Interpolation = "linear",
        outside: Outside = "error",
    ) -> None:
        self.points: Doubles = read_only(point_list(points))
        """One row (x, y, z) for each."""
        grid._meet("hc.Probes")
        self._handle = _core.make_probes(
            grid._handle, self.points, *options(interpolation, outside)
        )

    def move_to(self, points: ArrayLike) -> None:
        """Takes other points. After an `Error` the old ones remain. Collective."""
        moved = read_only(point_list(points))
        self._handle.move_to(moved)
        self.points = moved

    def owners(self, point: int) -> list[int]:
        """The 1, 2, 4 or 8 ranks whose blocks contain the point with this index. Not collective."""
        return self._handle.owners(whole("a point's index", point))

    @overload
    def sample(self, fields: Field) -> Array: ...
    @overload
    def sample(self, fields: Sequence[Field]) -> list[Array]: ...
    def sample(self, fields: Field | Sequence[Field]) -> Any:
        """The values at the points, on every rank. Collective.

        They are float64 or complex128, indexed `[point]`, or `[point, component]`. A list of fields
        gives a list of such arrays.
        """
        chosen = as_given(fields)
        return by_field(self._handle.sample(met_for("sample", chosen)), chosen)

    def inject(self, field: Field, amounts: ArrayLike, *, scale: Field | None = None) -> None:
        """Adds an amount around each point: the transpose of `sample`. Collective.

        Args:
            field: What they are added to. Nothing is divided by a volume.
            amounts: Shaped as a sample, and the same on every rank.
            scale: A field by whose values each share is multiplied.
        """
        self._handle.inject(field._handle, self._amounts(field, amounts), handle_or_none(scale))

    def _amounts(self, field: Field, given: ArrayLike) -> Array:
        what = f"the amounts for '{field.name}'"
        if field.dtype.kind not in "fc":
            raise Error(
                f"sources need a real or complex field, but '{field.name}' has {field.dtype}"
            )
        amounts = converted(what, given, complex if field.dtype.kind == "c" else float)
        return np.array(spread(what, amounts, (len(self.points), *field.shape[3:])), order="C")


@overload
def query(
    fields: Field, points: ArrayLike, *, interpolation: Interpolation = ..., outside: Outside = ...
) -> Array: ...
@overload
def query(
    fields: Sequence[Field],
    points: ArrayLike,
    *,
    interpolation: Interpolation = ...,
    outside: Outside = ...,
) -> list[Array]: ...
def query(
    fields: Field | Sequence[Field],
    points: ArrayLike,
    *,
    interpolation: Interpolation = "linear",
    outside: Outside = "error",
) -> Any:
    """As `Probes.sample`, with the same bits, at points of each rank's own. Collective."""
    chosen = as_given(fields)
    listed = field_list(chosen)
    if not listed:
        raise Error("query needs at least one field")
    own = listed[0].grid._agree("hc.query", lambda: point_list(points))
    return by_field(_core.query(handles(listed), own, *options(interpolation, outside)), chosen)


class ProbeLog:
    """A file with a row of probe values for some steps, as the apps write it. Collective.

    Its rows are put on disk before each checkpoint of its grid, and when it ends. It may serve in a
    `with` statement.

    Args:
        path: It is HDF5 where this ends in ".h5", and otherwise CSV.
        probes: Where to sample.
        fields: What to sample.
        names: One for each point. The default is p0, p1 and so on.
        overwrite: Whether a run may start a log anew whose rows it would all drop.
    """

    def __init__(
        self,
        path: PathLike,
        probes: Probes,
        fields: Field | Sequence[Field],
        *,
        names: Iterable[str] = (),
        overwrite: bool = False,
    ) -> None:
        self._fields = field_list(fields)
        logged = met_for("hc.ProbeLog", self._fields)
        self._logs = [
            _core.make_probe_log(
                path, probes._handle, logged, texts("names", names), bool(overwrite)
            )
        ]
        # The interpreter need not destroy its objects when it ends, but it does run this.
        weakref.finalize(self, self._logs.clear)

    def write(self, step: int, time: float) -> None:
        """Samples the fields and adds a row. Steps must rise. Collective.

        The first call continues a file that is there, as a restart needs: it keeps the rows before
        `step`, and drops the others.
        """
        met_for("ProbeLog.write", self._fields)
        self._logs[0].write(whole("step", step), real("time", time))

    def close(self) -> None:
        """Completes the file. A later `write` continues it. Collective."""
        self._logs[0].close()

    def __enter__(self) -> ProbeLog:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # An exception may be this rank's alone, and the others would not join in.
        if kind is None:
            self.close()
