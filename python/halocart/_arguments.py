"""Turns what users pass into what the extension module takes, or says what is wrong with it."""

import numbers
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import Error

T = TypeVar("T")
Array = NDArray[Any]
Doubles = NDArray[np.float64]
PathLike = str | os.PathLike[str]
Axis = str | int
"""It is "x", "y" or "z", or a number from 0 to 2."""
Interpolation = Literal["nearest", "linear", "cubic"]
AXES = ("x", "y", "z")


def whole(what: str, given: Any, bits: int = 64) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        raise Error(f"{what} must be a whole number, but is {given!r}") from None
    if abs(number) >= 1 << (bits - 1):
        raise Error(f"{what} is too large: {number}")
    return number


def small(what: str, given: Any) -> int:
    return whole(what, given, 32)


def real(what: str, given: Any) -> float:
    if not isinstance(given, numbers.Real):
        raise Error(f"{what} must be a real number, but is {given!r}")
    return float(given)


def flag(what: str, given: Any) -> bool:
    if not isinstance(given, int | np.bool_ | np.integer):
        raise Error(f"{what} must be True or False, but is {given!r}")
    return bool(given)


def three(what: str, given: Any, one: Callable[[str, Any], T]) -> tuple[T, T, T]:
    """For x, y and z. A single value serves all three."""
    values = list(given) if isinstance(given, Iterable) else [given] * 3
    if len(values) != 3:
        raise Error(f"{what} needs three values, for x, y and z, but got {given!r}")
    return one(what, values[0]), one(what, values[1]), one(what, values[2])


def place_among(what: str, given: Any, names: Sequence[str]) -> int:
    if given not in names:
        raise Error(f"{what} must be one of {', '.join(map(repr, names))}, but is {given!r}")
    return names.index(given)


def axis_number(given: Any) -> int:
    if isinstance(given, int | np.integer) and 0 <= given < 3:
        return int(given)
    return place_among("an axis", given, AXES)


def interpolation_number(given: str) -> int:
    return place_among("interpolation", given, _core.interpolation_names)


def texts(what: str, given: Iterable[str]) -> list[str]:
    names = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise Error(f"{what} must be texts, but got {given!r}")
    return names


def converted(what: str, given: ArrayLike, dtype: Any) -> Array:
    """It rounds real numbers, but refuses to drop a fraction, an imaginary part or upper bits."""
    if given is None:
        raise Error(f"{what} must be numbers, but got None; scatter() takes those of one rank")
    try:
        values = np.asarray(given)
    except ValueError as error:
        raise Error(f"{what} must be an array of numbers: {error}") from None
    wanted = np.dtype(dtype)
    if values.dtype.kind not in ("biufc" if wanted.kind == "c" else "biuf"):
        raise Error(f"{what} must be numbers that {wanted} can hold, but got {values.dtype}")
    with np.errstate(invalid="ignore"):
        result = values.astype(wanted, copy=False)
    if wanted.kind in "iu" and values.dtype != wanted and (lost := values[result != values]).size:
        raise Error(f"{what} must be numbers that {wanted} can hold, which {lost[0]} is not")
    return result


def spread(what: str, values: Array, shape: tuple[int, ...]) -> Array:
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise Error(f"{what} must have the shape {shape}, but got {values.shape}") from None


def point_list(points: ArrayLike) -> Doubles:
    array = converted("points", points, np.float64)
    if array.size and (array.ndim != 2 or array.shape[1] != 3):
        raise Error(f"points must be a list of (x, y, z), but have the shape {array.shape}")
    return np.array(array.reshape(-1, 3), order="C")


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
