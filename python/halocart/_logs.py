"""Probe logs, as one process reads them by itself."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import AXES, Array, Doubles
from ._errors import DamagedFile, Error
from ._stored import unknown_name

if TYPE_CHECKING:
    import xarray


@dataclass(eq=False, repr=False)
class StoredLog(Mapping[str, Doubles]):
    """A probe log, or an app's history. `log[series]` is an array `[row, probe]`, or `[row]`.

    A series is named after its field, as in "u", "u[1]", "q.density" or "psi.re".
    """

    path: Path
    steps: Array
    """One for each row."""
    times: Doubles
    """One for each row."""
    names: list[str]
    """Of the probes. A history has none."""
    points: Doubles | None
    """One row (x, y, z) for each probe. A CSV file has none."""
    _series: dict[str, Doubles]

    def __getitem__(self, series: str) -> Doubles:
        if series not in self._series:
            raise unknown_name(self.path, series, self)
        return self._series[series]

    def __iter__(self) -> Iterator[str]:
        return iter(self._series)

    def __len__(self) -> int:
        return len(self._series)

    def to_xarray(self) -> xarray.Dataset:
        """All series, with the dimensions time and probe."""
        import xarray

        coordinates: dict[str, Any] = {"time": self.times, "step": ("time", self.steps)}
        if self.names:
            coordinates["probe"] = self.names
        if self.points is not None:
            coordinates |= {axis: ("probe", self.points[:, n]) for n, axis in enumerate(AXES)}
        variables = {
            name + "_field" * (name in coordinates): (("time", "probe")[: values.ndim], values)
            for name, values in self.items()
        }
        return xarray.Dataset(variables, coordinates)

    def __repr__(self) -> str:
        return f"<halocart log of {len(self.steps)} rows with {list(self)}>"


def read_hdf5_log(path: Path, verify: bool) -> StoredLog:
    names, points, steps, times, series = _core.read_probe_log(path, verify)
    if any(values.size != len(steps) * len(names) for values in series.values()):
        raise DamagedFile(f"'{path}' does not have a value for each time and probe")
    journal = path.with_name(path.name + ".rows")
    if journal.exists() and journal.stat().st_size > 0:
        warnings.warn(
            f"the run of '{path}' has not ended; its newest rows are missing", stacklevel=3
        )
    shaped = {name: values.reshape(len(steps), len(names)) for name, values in series.items()}
    return StoredLog(path, steps, times, names, points.reshape(-1, 3), shaped)


def read_csv_log(path: Path) -> StoredLog:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header = next(csv.reader(file), [])
            if header[:2] != ["step", "time"]:
                raise Error(
                    f"'{path}' is no log as halocart writes it: it must start with 'step,time', "
                    f"with commas between columns, but starts with {','.join(header)[:40]!r}"
                )
            lines = [line for line in file if line.strip()]
        if lines and not lines[-1].endswith(("\n", "\r")):
            warnings.warn(f"the last line of '{path}' is unfinished, and left out", stacklevel=3)
            lines.pop()
        rows = np.empty((0, len(header)))
        if lines:
            rows = np.loadtxt(lines, delimiter=",", quotechar='"', ndmin=2)
    except (ValueError, csv.Error) as error:
        raise Error(f"'{path}' cannot be read as a log: {error}") from None
    if rows.shape[1] != len(header):
        raise Error(f"'{path}' has {len(header)} names, but rows of {rows.shape[1]} numbers")
    columns = [re.sub(r"^'(?=[ \t]*[-=+@])", "", name) for name in header[2:]]
    series, names = split_columns(columns)
    values = rows[:, 2:]
    by_series = {
        name: values[:, n :: len(series)] if names else values[:, n]
        for n, name in enumerate(series)
    }
    return StoredLog(path, rows[:, 0].astype(np.int64), rows[:, 1], names, None, by_series)


def split_columns(columns: list[str]) -> tuple[list[str], list[str]]:
    """Into series and probes, where they are SERIES:PROBE. Either name may hold a colon too."""
    for colon in re.finditer(":", columns[0] if columns else ""):
        start, end = columns[0][: colon.end()], columns[0][colon.start() :]
        for width in (n for n in range(1, len(columns) + 1) if len(columns) % n == 0):
            series = [column.removesuffix(end) for column in columns[:width]]
            names = [column.removeprefix(start) for column in columns[::width]]
            if columns == [f"{one}:{name}" for name in names for one in series]:
                return series, names
    return columns, []
