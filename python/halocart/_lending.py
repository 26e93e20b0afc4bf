"""Lends an array for writing, and takes that right from it and from its slices afterwards."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arguments import Array


class Lent(np.ndarray[Any, Any]):
    """An array that knows those that were made from it. Arithmetic on it gives ordinary ones."""

    family: weakref.WeakValueDictionary[int, Lent]

    def __array_finalize__(self, parent: Any) -> None:
        self.family = parent.family if isinstance(parent, Lent) else weakref.WeakValueDictionary()
        self.family[id(self)] = self

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result if result is self else np.asarray(result)[()]


@contextlib.contextmanager
def lent(values: Array) -> Iterator[Array]:
    array = values.view(Lent)
    try:
        yield array
    finally:
        for relative in [values, *array.family.values()]:
            if np.may_share_memory(relative, values):
                relative.flags.writeable = False
