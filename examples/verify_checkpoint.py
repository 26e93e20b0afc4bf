"""Checks the checksums of a halocart file with h5py and numpy alone: verify_checkpoint.py FILE."""

import struct
import sys
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray


def checksum(words: NDArray[np.uint64]) -> int:
    z = words + np.arange(1, words.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int((z ^ (z >> np.uint64(31))).sum(dtype=np.uint64))


def field_checksum(values: NDArray[Any]) -> int:
    """Each real number or integer, in the dataset's order, is one word of its unsigned bits."""
    return checksum(values.ravel().view(f"u{values.real.itemsize}").astype(np.uint64))


def words_of(item: object) -> list[int]:
    """An integer or a real is one word. A text or a list is its length, then its items."""
    if isinstance(item, str):
        item = item.encode()
    if isinstance(item, float):
        return list(struct.unpack("<Q", struct.pack("<d", item)))
    if isinstance(item, int | np.integer):
        return [int(item) % 2**64]
    assert isinstance(item, bytes | list | np.ndarray)
    return [len(item), *(word for part in item for word in words_of(part))]


def user_kind(value: bytes | NDArray[Any]) -> int:
    if isinstance(value, bytes):
        return 2
    return (3 if value.ndim else 0) + (value.dtype.kind == "f")


def metadata_checksum(file: h5py.File) -> int:
    grid, fields, user = file["grid"], file["fields"], file["user"].attrs
    items = [file.attrs[name] for name in ("format_version", "kind", "step", "time")]
    items += [[grid[axis][:] for axis in "xyz"], grid.attrs["periodic"], len(fields)]
    for name in sorted(fields):
        field = fields[name]
        components = field.shape[3] if field.ndim == 4 else 1
        items += [name, field.dtype.name, field.attrs["location"], components]
        items += [field.attrs["checksum"]]
        if file.attrs["kind"] == b"snapshot":
            items += [list(field.shape[2::-1]), field.attrs["first"], field.attrs["stride"]]
    items += [len(user)]
    for name in sorted(user):
        items += [name, user_kind(user[name]), user[name]]
    for name, group in sorted(file.get("particles", {}).items()):
        items += [name, *(group.attrs[key] for key in ("count", "next_id", "lost")), len(group)]
        for column in sorted(group):
            items += [column, group[column].attrs["checksum"]]
    return checksum(np.array([word for item in items for word in words_of(item)], np.uint64))


def is_sound(path: str) -> bool:
    with h5py.File(path) as file:
        groups = [
            file["fields"],
            *file.get("walls", {}).values(),
            *file.get("particles", {}).values(),
        ]
        return metadata_checksum(file) == int(file.attrs["checksum"]) and all(
            field_checksum(dataset[...]) == int(dataset.attrs["checksum"])
            for group in groups
            for dataset in group.values()
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not is_sound(sys.argv[1]):
        sys.exit("damaged")
    print("sound")
