"""Tells whether a kernel's trace still holds, though it may use globals and closures.

It holds while every name that the function can reach still refers to the same object, provided that
none of those objects can change inside. Otherwise only a new trace can tell.
"""

import builtins
import dis
import functools
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

MISSING = object()
PLAIN = (bool, int, float, complex, str, bytes, range)
UNCHANGING = (np.number, np.bool_, np.dtype, np.ufunc)
PURE_MODULES = {"halocart", "math", "cmath", "_operator", "itertools", "_functools"}
PURE_BUILTINS = (
    *(abs, all, any, bool, complex, dict, divmod, enumerate, float, int, isinstance, len, list),
    *(map, max, min, pow, print, range, reversed, round, sorted, sum, tuple, zip, None),
)
PURE_NUMPY = (np.where, np.clip, np.real, np.imag, *np.sctypeDict.values())
PURE = {id(one) for group in (PURE_BUILTINS, PURE_NUMPY) for one in group}


@functools.lru_cache(maxsize=1024)
def names_in(code: types.CodeType) -> tuple[set[str], set[str]] | None:
    """The globals and the attributes that it reads, or None where it imports or sets a name."""
    variables, attributes = set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("IMPORT_NAME", "STORE_GLOBAL", "STORE_ATTR") or (
            step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        ):
            return None
        if step.opname == "LOAD_GLOBAL":
            variables.add(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.add(step.argval)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            if (found := names_in(inner)) is None:
                return None
            variables |= found[0]
            attributes |= found[1]
    return variables, attributes


class Wrapper:
    """Stands for a function, and may have attributes of the user's."""

    _traced_function: Callable[..., Any]


class Surroundings:
    """What a function could reach just after it was traced."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.entries: list[tuple[Mapping[str, Any], str, Any]] = []
        self.members: list[tuple[Any, str, Any]] = []
        self.seen: set[int] = set()
        self.modules: list[types.ModuleType | Wrapper] = []
        self.attributes: set[str] = set()
        self.is_watchable = self.watch(function) and self.watch_modules()
        if not self.is_watchable:
            self.entries, self.members = [], []
        self.modules = []

    def unchanged(self) -> bool:
        for space, name, value in self.entries:
            if space.get(name, MISSING) is not value:
                return False
        for holder, name, value in self.members:
            if getattr(holder, name) is not value:
                return False
        return self.is_watchable

    def watch(self, thing: Any) -> bool:
        """Returns whether every change of the thing would be seen."""
        if type(thing) in PLAIN or isinstance(thing, UNCHANGING):
            return True
        if id(thing) in PURE or id(thing) in self.seen:
            return True
        self.seen.add(id(thing))
        if type(thing) in (tuple, frozenset):
            return all(map(self.watch, thing))
        if isinstance(thing, types.ModuleType):
            self.modules.append(thing)
            return thing is np or "__getattr__" not in vars(thing)
        if isinstance(thing, Wrapper):
            self.modules.append(thing)
            return self.watch(thing._traced_function)
        if not isinstance(thing, types.FunctionType | types.BuiltinFunctionType | type):
            return False
        if (thing.__module__ or "").partition(".")[0] in PURE_MODULES:
            return True
        return isinstance(thing, types.FunctionType) and self.watch_function(thing)

    def watch_entry(self, space: Mapping[str, Any], name: str) -> bool:
        value = space.get(name, MISSING)
        self.entries.append((space, name, value))
        return self.watch(vars(builtins).get(name) if value is MISSING else value)

    def watch_member(self, holder: Any, name: str) -> bool:
        self.members.append((holder, name, getattr(holder, name)))
        return self.watch(getattr(holder, name))

    def watch_function(self, function: types.FunctionType) -> bool:
        names = names_in(function.__code__)
        cells, defaults = function.__closure__ or (), function.__kwdefaults__ or {}
        if names is None or vars(function) or any(cell == types.CellType() for cell in cells):
            return False
        self.attributes |= names[1]
        self.members.append((function, "__code__", function.__code__))
        return (
            self.watch_member(function, "__defaults__")
            and all(self.watch_entry(defaults, name) for name in defaults)
            and all(self.watch_member(cell, "cell_contents") for cell in cells)
            and all(self.watch_entry(function.__globals__, name) for name in names[0])
        )

    def watch_modules(self) -> bool:
        """A module can be handed from function to function, so any attribute may be of any."""
        done: set[tuple[types.ModuleType | Wrapper, str]] = set()
        while due := {(m, a) for m in self.modules for a in self.attributes if a in vars(m)} - done:
            if not all(self.watch_entry(vars(module), name) for module, name in due):
                return False
            done |= due
        return True
