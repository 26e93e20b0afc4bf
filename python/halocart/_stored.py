"""Checkpoints and snapshots, as one process reads them by itself."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import AXES, Array, Doubles, Interpolation, interpolation_number, point_list
from ._errors import Error
from ._probes import as_values

if TYPE_CHECKING:
    import xarray

INDEX = "snapshots.xdmf"


class UnknownName(Error, KeyError):
    __str__ = Error.__str__


def unknown_name(path: Path, name: str, known: Mapping[str, Any]) -> UnknownName:
    return UnknownName(
        f"'{path}' has no {name!r}; it has {', '.join(map(repr, known)) or 'nothing'}"
    )


def dtype_of(dataset: _core.Dataset) -> np.dtype[Any]:
    return np.dtype(_core.type_names[dataset.type])


class StoredState(Mapping[str, Array]):
    """A checkpoint or a snapshot. `state[name]` reads a field, as an array `[k, j, i]`."""

    def __init__(self, path: Path, verify: bool) -> None:
        self._file = file = _core.StoredFile(path)
        self._fields = {field.name: field for field in file.fields()}
        self.path: Path = path
        self.kind: str = file.kind()
        """It is "checkpoint" or "snapshot"."""
        self.step: int = file.step()
        """When the state was saved."""
        self.time: float = file.time()
        """When the state was saved."""
        self.user: dict[str, Any] = file.user()
        """The program's own values."""
        self.faces: tuple[Doubles, ...] = tuple(file.faces(axis) for axis in range(3))
        """The coordinates of the grid's faces along x, y and z."""
        self.periodic: tuple[bool, ...] = tuple(file.periodic())
        """For x, y and z."""
        if verify:
            for datasets in (self._fields, *file.particles().values()):
                for dataset in datasets.values():
                    file.verify(dataset)

    def __getitem__(self, name: str) -> Array:
        return self._read(self._field(name))

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    @property
    def particles(self) -> dict[str, dict[str, Array]]:
        """For each set, its arrays "id", "x", "y", "z", and one for each property."""
        return {
            name: {column: self._read(dataset).ravel() for column, dataset in columns.items()}
            for name, columns in self._file.particles().items()
        }

    def coordinates(self, field: str | None = None) -> tuple[Doubles, ...]:
        """Those of a field's stored values along x, y and z. The only field needs no name."""
        return tuple(self._file.coordinates(self._field(field), axis) for axis in range(3))

    def probe(
        self,
        points: ArrayLike,
        field: str | None = None,
        *,
        interpolation: Interpolation | None = None,
    ) -> Array:
        """What `Probes.sample` gave in the run, bit for bit.

        Args:
            points: A list of (x, y, z).
            field: Its name. The only field needs none.
            interpolation: The default is that of the app that wrote the file, or else linear.
        """
        if interpolation is not None:
            interpolation_number(interpolation)
        dataset = self._field(field)
        numbers = self._file.sample(dataset, point_list(points), interpolation or "")
        return as_values(numbers, dtype_of(dataset), dataset.components)

    def to_xarray(self) -> xarray.Dataset:
        """All fields, with their coordinates.

        A dimension is z, y or x, or z_face, y_face or x_face where the values are on the faces.
        Components are a dimension NAME_component.
        """
        import xarray

        coordinates: dict[str, Any] = {"step": self.step, "time": self.time}
        variables = {}
        for name, field in self._fields.items():
            own, _, kind = field.location.rpartition("_")
            on_faces = {"cell": "", "face": own, "node": "xyz"}.get(kind, "xyz".replace(own, ""))
            dimensions = [axis + "_face" * (axis in on_faces) for axis in AXES]
            coordinates.update(zip(dimensions, self.coordinates(name), strict=True))
            dimensions.reverse()
            if field.components > 1:
                dimensions.append(f"{name}_component")
                coordinates[dimensions[-1]] = field.component_names or range(field.components)
            variables[name] = (dimensions, self[name], {"location": field.location})
        # xarray has one namespace for both.
        renamed = {name + "_field" * (name in coordinates): v for name, v in variables.items()}
        return xarray.Dataset(renamed, coordinates, self.user)

    def _field(self, name: str | None) -> _core.Dataset:
        if name is None and len(self) != 1:
            raise Error(f"name one of the fields of '{self.path}': {', '.join(map(repr, self))}")
        if name is not None and name not in self:
            raise unknown_name(self.path, name, self)
        return self._fields[next(iter(self)) if name is None else name]

    def _read(self, dataset: _core.Dataset) -> Array:
        components = [dataset.components] if dataset.components > 1 else []
        values = np.empty([*reversed(dataset.count), *components], dtype_of(dataset))
        if values.size:
            self._file.read_into(dataset, values)
        return values

    def __repr__(self) -> str:
        return f"<halocart {self.kind} of step {self.step} at time {self.time} with {list(self)}>"


class StoredSeries(Sequence[StoredState]):
    """The snapshots that an index lists. `series[n]` opens one, and verifies it."""

    def __init__(self, index: Path, verify: bool) -> None:
        listed = re.findall(rb">(snapshot_\d+\.h5):/", index.read_bytes())
        self._verify = verify
        self.paths: list[Path] = [index.parent / name.decode() for name in dict.fromkeys(listed)]
        """In the order of the steps."""
        if not self.paths:
            raise Error(f"'{index}' lists no snapshot of halocart's")
        moments = [(file.step(), file.time()) for file in map(_core.StoredFile, self.paths)]
        self.steps: Array = np.array([step for step, _ in moments])
        """One for each snapshot."""
        self.times: Doubles = np.array([time for _, time in moments])
        """One for each snapshot."""

    @overload
    def __getitem__(self, n: int) -> StoredState: ...
    @overload
    def __getitem__(self, n: slice) -> list[StoredState]: ...
    def __getitem__(self, n: int | slice) -> StoredState | list[StoredState]:
        if isinstance(n, str):
            raise Error(f"choose a snapshot first, as in series[-1][{n!r}], or use to_xarray()")
        if isinstance(n, slice):
            return [StoredState(path, self._verify) for path in self.paths[n]]
        return StoredState(self.paths[n], self._verify)

    def __len__(self) -> int:
        return len(self.paths)

    def probe(
        self,
        points: ArrayLike,
        field: str | None = None,
        *,
        interpolation: Interpolation | None = None,
    ) -> Array:
        """As `StoredState.probe`, with the snapshot as the first index."""
        return np.stack([one.probe(points, field, interpolation=interpolation) for one in self])

    def to_xarray(self) -> xarray.Dataset:
        """All snapshots in memory, with time as the first dimension."""
        import xarray

        parts = [one.to_xarray() for one in self]
        if len({tuple(part.data_vars) for part in parts}) > 1:
            raise Error("the snapshots differ in their fields; take series[n].to_xarray() of each")
        return xarray.concat(parts, "time", data_vars="all", coords=["step"], join="outer")

    def __repr__(self) -> str:
        return f"<halocart series of {len(self)} snapshots, to step {self.steps[-1]}>"
