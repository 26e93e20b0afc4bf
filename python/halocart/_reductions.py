"""Sums and extremes: of a field, or of a value in a kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arguments import Axis, axis_number
from ._errors import Error, mistake
from ._field import Component, Field, met_for
from ._types import UINT
from ._values import Value, current, lift_real


@dataclass(frozen=True)
class Term:
    """What a kernel returns to have a value reduced over its points."""

    role: _core.Role
    value: Value
    kept_axis: int

    def __repr__(self) -> str:
        return "a reduction, to be returned"


def reduce(role: _core.Role, given: Any, component: Component, keep: Axis | None) -> Any:
    name = f"hc.{role.name}"
    if current.get() is not None:
        if isinstance(given, Field) or component is not None:
            raise mistake(
                f"in a kernel, {name} reduces one value over all points; for the larger or smaller "
                "of two, use hc.maximum or hc.minimum"
            )
        value = lift_real(name, given)
        if value.type == UINT:
            raise mistake(f"{name} takes no uint64 in a kernel; use .astype('int64')")
        return Term(role, value, -1 if keep is None else axis_number(keep))
    if not isinstance(given, Field) or keep is not None:
        raise Error(f"outside a kernel, {name} takes a Field and no `keep`, but got {given!r}")
    if given.dtype.kind == "c" and role != _core.Role.sum:
        raise Error(f"{name} needs a real field, but '{given.name}' is complex")
    given.grid._meet(name)
    real, imaginary, integer = given._handle.total(role, given._number_of(component))
    by_kind = {"f": real, "c": complex(real, imaginary), "i": integer, "u": integer % (1 << 64)}
    return by_kind[given.dtype.kind]


def sum(values: Any, component: Component = None, *, keep: Axis | None = None) -> Any:
    """The sum of a field's values: exact, then rounded once. Every rank gets it. Collective.

    A kernel may return `hc.sum(value)`. Its call then returns the sum over its points, or with
    `keep` an array of sums, one for each index along that axis.
    """
    return reduce(_core.Role.sum, values, component, keep)


def min(values: Any, component: Component = None, *, keep: Axis | None = None) -> Any:
    """As `sum`, for the least value. NaN propagates. Collective."""
    return reduce(_core.Role.min, values, component, keep)


def max(values: Any, component: Component = None, *, keep: Axis | None = None) -> Any:
    """As `sum`, for the greatest value. NaN propagates. Collective."""
    return reduce(_core.Role.max, values, component, keep)


def dot(a: Field, b: Field, component: Component = None) -> Any:
    """The exact sum of `a * b`, with `a` conjugated where it is complex. Collective."""
    first, second = met_for("hc.dot", [a, b])
    if a.dtype != b.dtype:
        raise Error(f"dot needs one type, but '{a.name}' has {a.dtype} and '{b.name}' {b.dtype}")
    real, imaginary = first.dot(second, a._number_of(component))
    return complex(real, imaginary) if a.dtype.kind == "c" else real


def norm(field: Field, component: Component = None) -> float:
    """The square root of `dot(field, field)`. Collective."""
    return float(np.sqrt(dot(field, field, component).real))
