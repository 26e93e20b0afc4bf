"""What a kernel sees of fields and of its point, and the arguments whose numbers vary."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import AXES, Axis, Doubles, axis_number, converted
from ._errors import Error, mistake
from ._field import Field
from ._types import DOUBLE, INT, UINT, computed_as
from ._values import Code, Complex, Traced, code_in_use, lift_real

Offset = tuple[int, ...]
Value: TypeAlias = Any
"""For annotations: what a kernel computes with. It has Python's operators, `.real`, `.imag`,
`.conjugate()` and `.astype(dtype)`."""


def loaded(code: Code, expression: str, dtype: np.dtype[Any]) -> Value:
    if code_in_use("a field's argument") is not code:
        raise mistake("this argument was kept from another call of a kernel")
    type = computed_as(dtype)
    if dtype.kind == "c":
        return Complex(
            code.let(type, f"{expression}.real()"), code.let(type, f"{expression}.imag()")
        )
    return code.let(type, expression)


def component_of(field: Field, given: int | str) -> int:
    number = given if isinstance(given, str) else operator.index(given)
    if isinstance(number, int) and -field.components <= number < 0:
        number += field.components
    try:
        return field._number_of(number)
    except Error as error:
        raise mistake(str(error)) from None


class Accessor(Traced):
    """A field around a kernel's point: `t()`, `t(di, dj, dk)`, and `t[component](di, dj, dk)`."""

    def __init__(
        self,
        code: Code,
        name: str,
        field: Field,
        read: list[set[Offset]],
        chosen: int | None = None,
    ) -> None:
        self._code, self._name, self._field, self._read = code, name, field, read
        self._chosen = chosen

    def __call__(self, *offset: int) -> Value:
        """The value at the point, or that many indices away along x, y and z."""
        field = self._field
        if self._chosen is None and field.components > 1:
            raise mistake(f"field '{field.name}' has components; choose one, as in t[0]()")
        if len(offset) not in (0, 3) or any(isinstance(n, float) for n in offset):
            raise mistake(f"a field is read with three whole offsets or none, but got {offset}")
        steps = tuple(map(operator.index, offset)) or (0, 0, 0)
        for axis, step in enumerate(steps):
            # A periodic axis of one cell may be stored without ghosts, and then has any reach.
            if abs(step) > field.halo[axis] and (field._handle.strides()[axis] or abs(step) > 127):
                raise mistake(
                    f"this reads '{field.name}' at distance {abs(step)} along {AXES[axis]}, but "
                    f"its halo there is {field.halo[axis]}; make the field with a wider halo"
                )
        component = self._chosen or 0
        self._read[component].add(steps)
        return loaded(self._code, f"{self._name}[{component}]{steps}", field.dtype)

    def along(self, axis: Axis, n: int) -> Value:
        """The value `n` indices away along one axis."""
        number = axis_number(axis if isinstance(axis, str) else operator.index(axis))
        return self(*(n if other == number else 0 for other in range(3)))

    def __getitem__(self, component: int | str) -> Accessor:
        """One component, by its number or name."""
        if isinstance(component, tuple | slice) or self._chosen is not None:
            raise mistake(
                "square brackets choose one component; offsets go in round ones: t(1, 0, 0)"
            )
        number = component_of(self._field, component)
        return Accessor(self._code, self._name, self._field, self._read, number)

    def __len__(self) -> int:
        return self._field.components

    def __iter__(self) -> Iterator[Accessor]:
        return (self[component] for component in range(len(self)))

    def __neg__(self) -> NoReturn:
        raise mistake("a field's argument is no number; read it by calling it: t(), t(1, 0, 0)")

    __abs__ = __invert__ = __neg__

    def __repr__(self) -> str:
        return f"the argument for field '{self._field.name}'"


class Inner:
    """The values on the line that runs inward from a ghost."""

    def __init__(self, code: Code, field: Field, name: str = "inner") -> None:
        self._code, self._field, self._name = code, field, name

    def __call__(self, n: Any = 0) -> Any:
        index = lift_real("inner", n)
        if index.type != INT:
            raise mistake("inner(n) needs a whole number")
        return loaded(
            self._code, f"{self._name}(static_cast<int>({index.name}))", self._field.dtype
        )

    def __getitem__(self, component: int | str) -> Inner:
        return Inner(self._code, self._field, f"inner[{component_of(self._field, component)}]")


class Position:
    """Where a kernel's point is.

    Attributes:
        i: The global index along x. Likewise `j` and `k`.
        x: The coordinate. Likewise `y` and `z`.
        dx: The size of the volume that the value stands for. Likewise `dy` and `dz`.
        dx_lower: The distance to the previous value. Likewise `dy_lower` and `dz_lower`.
        dx_upper: The distance to the next value. Likewise `dy_upper` and `dz_upper`.
    """

    _TYPES = dict.fromkeys("ijk", INT) | {
        form.format(axis): DOUBLE
        for axis in AXES
        for form in ("{}", "d{}", "d{}_lower", "d{}_upper")
    }

    def __getattr__(self, name: str) -> Any:
        if name not in self._TYPES:
            raise AttributeError(f"a position has {', '.join(self._TYPES)}, but no {name}")
        code = code_in_use("a position")
        code.uses_position = True
        return code.let(self._TYPES[name], f"at.{name}")

    def __repr__(self) -> str:
        return "hc.position()"


def position() -> Position:
    """In a kernel: where its point is."""
    code_in_use("hc.position()")
    return Position()


def random(seed: Any, n: Any = 0) -> Any:
    """In a kernel: a number that is uniform in [0, 1).

    It follows from the two integers and the point's global index alone, so it is the same on any
    split. For other numbers at the same point, change `n` or the seed.
    """
    code = code_in_use("hc.random")
    first, second = lift_real("hc.random", seed), lift_real("hc.random", n)
    if not {first.type, second.type} <= {INT, UINT}:
        raise mistake("hc.random needs whole numbers")
    code.uses_position = True
    return code.let(DOUBLE, f"halocart::random({first.name}, at, {second.name})")


@dataclass(frozen=True, eq=False)
class Table:
    """What `table` returns."""

    _values: Doubles
    _axis: int


def table(values: ArrayLike, axis: Axis) -> Table:
    """A copy of a list, for a kernel: it gets the entry for its global index along `axis`."""
    entries = converted("a table", values, np.float64)
    if entries.ndim != 1:
        raise Error(f"a table is a list of numbers, but got the shape {entries.shape}")
    return Table(entries.copy(), axis_number(axis))


@dataclass(frozen=True, eq=False)
class PerRound:
    """What `per_round` returns."""

    _function: Callable[[int], float]
    _type: type[int] | type[float]


def per_round(function: Callable[[int], float], type: type[int] | type[float] = float) -> PerRound:
    """An argument of a kernel in a `Program`, which gets `function(n)` in round `n`."""
    if type not in (int, float) or not callable(function):
        raise Error("per_round needs a function, and then float or int")
    return PerRound(function, type)
