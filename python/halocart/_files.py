"""Writing and loading the fields of a run."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arguments import AXES, PathLike, converted, place_among, real, texts, three, whole
from ._errors import Error
from ._field import Component, Field, met_for

UserValue = int | float | str | Sequence[int] | Sequence[float]
Fields = Field | Iterable[Field]


class Metadata(NamedTuple):
    """What a file holds beside its fields."""

    step: int
    time: float
    user: dict[str, Any]
    """The program's own values: integers, reals, texts, and lists of integers or reals."""


def user_value(name: str, given: Any) -> UserValue:
    what = f"the user value {name!r}"
    if isinstance(given, str):
        return given
    if isinstance(given, numbers.Integral):
        return whole(what, given)
    values = converted(what, given, float)
    if np.asarray(given).dtype.kind != "f":
        values = converted(what, given, np.int64)
    if values.ndim > 1:
        raise Error(
            f"{what} must be a number, a text or a flat list, but has the shape {values.shape}"
        )
    return values.tolist()  # type: ignore[no-any-return]


def moment(
    step: int, time: float, user: Mapping[str, Any] | None
) -> tuple[int, float, dict[str, UserValue]]:
    given = user or {}
    values = {
        name: user_value(name, given[name]) for name in texts("the user values' names", given)
    }
    return whole("step", step), real("time", time), values


def hints_of(given: Mapping[str, object] | None) -> dict[str, str]:
    return {str(key): str(value) for key, value in (given or {}).items()}


def write_checkpoint(
    path: PathLike,
    fields: Fields,
    step: int = 0,
    time: float = 0.0,
    *,
    user: Mapping[str, Any] | None = None,
    allow_non_finite: bool = False,
    hints: Mapping[str, object] | None = None,
) -> None:
    """Saves fields of one grid under their names, in one HDF5 file. Collective.

    The file appears, or replaces an older one, only when it is whole, on disk and read back.

    Args:
        path: Missing directories are made.
        fields: One, or several.
        step: The same on every rank, as are `time` and `user`.
        time: When the state is.
        user: The program's own values: integers, reals, texts, and lists of integers or reals.
        allow_non_finite: Whether it may replace a file in which fewer numbers are NaN or infinite.
        hints: For MPI-IO, such as `{"striping_factor": 16}`.
    """
    metadata = moment(step, time, user)
    _core.write_checkpoint(
        path,
        met_for("hc.write_checkpoint", fields),
        metadata,
        hints_of(hints),
        bool(allow_non_finite),
    )


def read_checkpoint(
    path: PathLike,
    fields: Fields,
    *,
    resample: bool = False,
    hints: Mapping[str, object] | None = None,
) -> Metadata:
    """Loads the fields by name, from a file of any number of ranks. Collective.

    All is checked first, so after an `Error` the fields are as they were. With `resample`, the file
    may have other cells over the same domain.
    """
    loaded = met_for("hc.read_checkpoint", fields)
    return Metadata(*_core.read_checkpoint(path, loaded, hints_of(hints), bool(resample)))


def read_dataset(
    path: PathLike,
    dataset: str,
    field: Field,
    *,
    component: Component = None,
    check_coordinates: bool = True,
    resample: bool = False,
) -> None:
    """Loads a field from a dataset `[k, j, i]` in any HDF5 or NetCDF-4 file. Collective.

    Args:
        path: The file.
        dataset: Its path in the file.
        field: After an `Error`, it may have changed in part.
        component: The one to set. The dataset then has no others.
        check_coordinates: Whether the file's coordinates, if it has any, must be the grid's.
        resample: Whether the dataset may have another shape, over the same domain.
    """
    field.grid._meet("hc.read_dataset")
    chosen = field._number_of(component)
    _core.read_dataset(
        path, dataset, field._handle, bool(check_coordinates), chosen, bool(resample)
    )


class Snapshots:
    """A series of files to look at, with an index for ParaView and VisIt. Not collective.

    Args:
        directory: Where they go. Nothing is touched yet.
        slice: Only the layer of values nearest to a coordinate, as in `{"z": 0.5}`.
        stride: Only every n-th value along each axis.
        single_precision: Whether float64 is stored as float32.
        only: The fields or components to store, as in "q", "q.density" or "q[0]".
        hints: For MPI-IO.
    """

    def __init__(
        self,
        directory: PathLike,
        *,
        slice: Mapping[str, float] | None = None,
        stride: Sequence[int] | int = 1,
        single_precision: bool = False,
        only: Iterable[str] = (),
        hints: Mapping[str, object] | None = None,
    ) -> None:
        layers: list[float | None] = [None] * 3
        for axis, coordinate in (slice or {}).items():
            layers[place_among("a slice's axis", axis, AXES)] = real("a slice", coordinate)
        self._handle = _core.make_snapshots(
            directory,
            layers,
            three("stride", stride, whole),
            bool(single_precision),
            hints_of(hints),
            texts("only", only),
        )

    def write(
        self, fields: Fields, step: int, time: float, *, user: Mapping[str, Any] | None = None
    ) -> Path:
        """Writes the snapshot of this step, renews the index, and returns the path. Collective."""
        return self._handle.write(met_for("Snapshots.write", fields), moment(step, time, user))
