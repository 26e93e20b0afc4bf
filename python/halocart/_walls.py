"""Wall conditions, for `Field.set_boundary`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _core
from ._arguments import Array, converted, place_among, real
from ._compiler import library_for
from ._errors import Error
from ._field import Field
from ._trace import trace_wall

Wall = Literal["x_lower", "x_upper", "y_lower", "y_upper", "z_lower", "z_upper", "all"]
WALLS = ("x_lower", "x_upper", "y_lower", "y_upper", "z_lower", "z_upper", "all")
Given = complex | Callable[[float, float, float], Any]


@dataclass(frozen=True)
class Condition:
    """What `dirichlet`, `neumann`, `robin` and `custom` return.

    Their `g` is a number, or an ordinary Python function of x, y and z. That is called for each
    point of the wall when the condition is set, and also for those a halo's width beyond its edges.
    """

    _kind: _core.WallKind | None
    _g: complex | Callable[..., Any]
    _a: float = 0.0
    _b: float = 0.0


def dirichlet(g: Given) -> Condition:
    """The value on the wall is `g`."""
    return Condition(_core.WallKind.dirichlet, g)


def neumann(g: Given) -> Condition:
    """The outward gradient is `g`."""
    return Condition(_core.WallKind.neumann, g)


def robin(a: float, b: float, g: Given) -> Condition:
    """`a` times the value on the wall, plus `b` times the outward gradient, is `g`."""
    return Condition(_core.WallKind.robin, g, real("a", a), real("b", b))


def custom(kernel: Callable[[Any, Any], Any]) -> Condition:
    """A ghost is `kernel(inner, depth)`, which is compiled as any kernel is.

    `inner(n)` is the n-th value from the wall, from 0 on, and `inner[c](n)` that of another
    component. The first ghost has depth 1. The kernel's numbers are read when it is set.
    """
    return Condition(None, kernel)


def set_wall(field: Field, condition: Condition, wall: Wall, component: int) -> None:
    if not isinstance(condition, Condition):
        raise Error(f"set_boundary needs a condition such as dirichlet(0), but got {condition!r}")
    which, g = place_among("wall", wall, WALLS), condition._g
    what = f"the values on the wall of '{field.name}'"
    if condition._kind is None:
        if not callable(g):
            raise Error(f"custom needs a function, but got {g!r}")
        source, numbers = trace_wall(g, field)
        field.grid._meet("set_boundary", source.encode(), numbers)
        return library_for(field.grid, source).set_wall(field._handle, which, component, numbers)

    def values_of(given: Any, shape: tuple[int, ...]) -> Array:
        values = converted(what, given, field.dtype)
        if values.shape != shape:
            raise Error(f"{what} must be one number, or a function that gives one")
        return np.array(values)

    if callable(g):
        points = field._handle.wall_points(which).reshape(-1, 3).tolist()
        values = field.grid._agree(
            "set_boundary", lambda: values_of([g(*at) for at in points], (len(points),))
        )
    else:
        values = values_of(g, ())
        # Later calls, which may come at every step, send no message.
        if field._compares_walls:
            field.grid._meet("set_boundary", values)
            field._compares_walls = field.grid._checks_everything
    field._handle.set_wall(which, component, condition._kind, condition._a, condition._b, values)
