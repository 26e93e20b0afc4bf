"""Tells the kinds of stored file apart."""

from pathlib import Path
from typing import Any

from . import _core
from ._arguments import PathLike
from ._errors import Error
from ._logs import read_csv_log, read_hdf5_log
from ._stored import INDEX, StoredSeries, StoredState


def open(path: PathLike, *, verify: bool = True) -> Any:
    """Opens what a run has stored, in any language. Not collective, and it needs no `mpiexec`.

    Args:
        path: A checkpoint or snapshot, which gives a `StoredState`; a directory of snapshots or its
            `snapshots.xdmf`, which gives a `StoredSeries`; or a log, which gives a `StoredLog`.
        verify: Whether all values are read once, to compare them with their checksums. A mismatch
            raises `DamagedFile`. A CSV file has no checksums.
    """
    file = Path(path)
    try:
        if file.is_dir() and not (file / INDEX).exists():
            found = [one.name for one in sorted(file.iterdir()) if one.suffix in (".h5", ".csv")]
            raise Error(f"'{file}' has no {INDEX}; open one of its files: {found[-5:]}")
        if file.is_dir() or file.suffix == ".xdmf":
            return StoredSeries(file / INDEX if file.is_dir() else file, verify)
        with file.open("rb") as content:
            is_text = content.read(7).removeprefix(b"\xef\xbb\xbf").startswith(b"step")
        if is_text or file.suffix.lower() == ".csv":
            return read_csv_log(file)
    except OSError as error:
        raise Error(f"cannot read '{error.filename}': {error.strerror}") from None
    return read_hdf5_log(file, verify) if _core.is_probe_log(file) else StoredState(file, verify)
