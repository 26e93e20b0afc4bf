"""Kernels: Python functions that are traced, compiled, and run by the C++ engine."""

from __future__ import annotations

import functools
import struct
import types
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _core
from ._accessors import Accessor, PerRound, Position, Table, position
from ._arguments import real, whole
from ._compiler import library_for
from ._errors import Error, KernelError, mistake
from ._field import Field, field_list
from ._grid import Corners, Grid, as_box
from ._surroundings import Surroundings, Wrapper
from ._trace import Trace, place_of, trace_stencil
from ._types import type_of
from ._values import current

Outputs = Field | Sequence[Field] | None


@dataclass
class Plan:
    """A kernel, traced for one kind of arguments."""

    trace: Trace
    stencil: _core.Stencil
    pack: Callable[..., bytes]
    surroundings: Surroundings
    grid: weakref.ref[Grid]
    compares_numbers: bool


class Kernel(Wrapper):
    """What `kernel` makes of a function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise Error(f"a kernel is a function, but got {function!r}")
        functools.update_wrapper(self, function, updated=())
        self._traced_function = function
        self._label = getattr(function, "__name__", "kernel").encode(errors="replace").decode()
        self._place = place_of(function)
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._sources: weakref.WeakKeyDictionary[Grid, set[str]] = weakref.WeakKeyDictionary()

    def __call__(
        self, /, *arguments: Any, out: Outputs = None, box: Corners | None = None, **named: Any
    ) -> Any:
        """Runs it at every point of `out`. Collective; it waits for neighbours only.

        A first call, and one with a reduction, waits for all ranks.

        Args:
            *arguments: Fields, numbers and `table`s, for the function's parameters. Any other
                object reaches it as it is.
            out: The field, or the fields, for the values that it returns. Such a field may also be
                an argument, if it is read without offsets. Without `out`, the points are those of
                the first field.
            box: Only these points: a `Box`, or its two corners.
            **named: More arguments.

        Returns:
            The result of the reduction that the function returns, or a tuple of several.
        """
        if current.get() is not None:
            if out is not None or box is not None:
                raise mistake(
                    "inside a kernel, another one is a plain function, without out or box"
                )
            return self._traced_function(*arguments, **named)
        plan, objects, numbers = self._prepare(arguments, named, out, False)
        try:
            results = plan.stencil.run(objects, numbers, None if box is None else as_box(box))
        except Error as error:
            raise KernelError(f"{self._place}: {error}") from None
        return as_results(results) if results else None

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def _prepare(
        self, positional: tuple[Any, ...], named: dict[str, Any], out: Outputs, in_program: bool
    ) -> tuple[Plan, list[Any], bytes]:
        """Returns the plan, and the objects and numbers that its stencil takes."""
        arguments = [*positional, *named.values()]
        key: list[Any] = [*named]
        objects: list[Any] = []
        numbers: list[float] = []
        may_reuse = True
        for n, given in enumerate(arguments):
            if isinstance(given, Field):
                key.append(given._kind)
                objects.append(given._handle)
            elif isinstance(given, float):
                key.append(float)
                numbers.append(given)
            else:
                arguments[n] = given = given.item() if isinstance(given, np.generic) else given
                key.append(sort_argument(given, objects, numbers, in_program))
                may_reuse = may_reuse and key[-1] is not object
        outputs = [out] if isinstance(out, Field) else [] if out is None else field_list(out)
        key.append(len(outputs))
        for field in outputs:
            key.append(field._kind)
            objects.append(field._handle)

        plan = self._plans.get(signature := tuple(key))
        if plan is None or not (may_reuse and plan.surroundings.unchanged()):
            plan = self._trace(plan, arguments, list(named), outputs)
            self._plans[signature] = plan
        packed = plan.pack(*numbers) + plan.trace.constants
        if plan.compares_numbers and (grid := plan.grid()):
            tables = [one for one in objects if isinstance(one, np.ndarray)]
            grid._meet(f"the kernel '{self._label}'", plan.trace.source.encode(), packed, *tables)
            plan.compares_numbers = grid._checks_everything
        return plan, objects, packed

    def _trace(
        self, last: Plan | None, arguments: list[Any], keywords: list[str], outputs: list[Field]
    ) -> Plan:
        grid = grid_of([*outputs, *arguments], self._place)
        function = self._traced_function
        trace = trace_stencil(function, self._place, arguments, keywords, outputs)
        pack, surroundings = struct.Struct(trace.packing).pack, Surroundings(function)
        if last and last.trace.runs_as(trace):
            return replace(last, trace=trace, pack=pack, surroundings=surroundings)
        self._plans = {key: plan for key, plan in self._plans.items() if plan.grid()}
        # All ranks must find the same, though a number may be 0 on one and 0.0 on another.
        is_new = trace.source not in self._sources.setdefault(grid, set())
        self._sources[grid].add(trace.source)
        stencil = _core.Stencil(library_for(grid, trace.source), self._label, trace.parameters)
        compares = is_new or grid._checks_everything
        return Plan(trace, stencil, pack, surroundings, weakref.ref(grid), compares)


def sort_argument(given: Any, objects: list[Any], numbers: list[float], in_program: bool) -> Any:
    """Adds it to its list. Returns what a trace depends on, or `object` where that is unknown."""
    if given is None or isinstance(given, bool | str):
        return (given,)
    if isinstance(given, float) or type(given) is int:
        numbers.append(given)
        return float if isinstance(given, float) else type_of(given)
    if isinstance(given, complex):
        numbers += given.real, given.imag
        return complex
    if isinstance(given, Table):
        objects.append(given._values)
        return Table, given._axis
    if isinstance(given, PerRound):
        if not in_program:
            raise Error("per_round is for the stages of a Program; here, pass the number itself")
        number = whole if given._type is int else real
        objects.append(lambda n: number("the result of per_round's function", given._function(n)))
        return PerRound, given._type
    return object


def grid_of(given: list[Any], place: str) -> Grid:
    for field in given:
        if isinstance(field, Field):
            return field.grid
    raise KernelError(f"{place}: needs a field to take its points from, as an argument or in out=")


def as_results(results: list[Any]) -> Any:
    values = [np.array(result) if isinstance(result, list) else result for result in results]
    return values[0] if len(values) == 1 else tuple(values)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Decorates a function that computes one point, so that it runs on a whole grid.

    For each field that it is called with, it gets an [`Accessor`][halocart.Accessor]. It returns
    the value for `out`; or a tuple, for several components or fields; and perhaps reductions, such
    as `hc.sum(value)`.

    The function is *traced*: it is called with stand-ins that record its arithmetic as C++, which
    is then compiled. Its loops and helper functions are unrolled by that. Its numbers, also those
    from globals and closures, are read at every call. A new value needs no new compilation, unless
    it is an offset, a whole exponent or the length of a loop.
    """
    return Kernel(function)


def fill_by_kernel(field: Field, function: Callable[..., Any], component: int) -> None:
    def fill(old: Accessor | None) -> Any:
        at: Position = position()
        values = function(at.x, at.y, at.z)
        if old is not None:
            return [values if c == component else one() for c, one in enumerate(old)]
        return values if isinstance(values, tuple | list) else [values] * field.components

    filler = Kernel(fill)
    filler._place = place_of(function)
    filler(field if component >= 0 else None, out=field)
