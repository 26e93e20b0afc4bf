"""Calls a user's function on traced values, and makes a C++ file of what it has done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ._accessors import Accessor, Inner, Offset, PerRound, Table
from ._core import Role
from ._errors import KernelError
from ._field import Field
from ._reductions import Term
from ._types import DOUBLE, FLOAT, INT, STORED_AS, type_of
from ._values import Code, Complex, Value, lift

Shape = tuple[Offset, Offset, bool]
Parameter = tuple[Role, list[Shape], bool, int]

FILE = """#include <halocart/detail/bindings/traced.hpp>

namespace halocart::detail::traced {{
namespace {{

struct Traced {{
{members}
  KOKKOS_FORCEINLINE_FUNCTION {signature} const {{
    {body}
  }}
}};

}}  // namespace

extern "C" {entry}

}}  // namespace halocart::detail::traced
"""
STENCIL = "CompiledKernel halocart_stencil() {{ return stencil<Traced, {}>(); }}"
WALL = """void halocart_wall(const void* numbers, const GhostLayer& layer, const Box& ghosts) {{
  wall<{}, Traced>(numbers, layer, ghosts);
}}"""


@dataclass(frozen=True)
class Trace:
    source: str
    parameters: list[Parameter]
    packing: str
    """For `struct`: the numbers among a call's arguments."""
    constants: bytes

    def runs_as(self, other: "Trace") -> bool:
        return (self.source, self.parameters) == (other.source, other.parameters)


def place_of(function: Callable[..., Any]) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def source_of(code: Code, signature: str, entry: str) -> str:
    members = "".join(f"  {type} n{n};\n" for n, type in enumerate(code.number_types))
    body = "\n    ".join(code.lines)
    return FILE.format(members=members, signature=signature, body=body, entry=entry)


def shape_of(offsets: set[Offset]) -> Shape:
    by_axis = list(zip((0, 0, 0), *offsets, strict=True))
    diagonals = any(offset.count(0) < 2 for offset in offsets)
    return tuple(map(min, by_axis)), tuple(map(max, by_axis)), diagonals


def stored_in(field: Field, given: Any, place: str) -> str:
    """The C++ for a result, in the field's type."""
    if given is None or isinstance(given, Sequence | Term | Accessor):
        hint = "; read it by calling it: t()" if isinstance(given, Accessor) else ""
        shown = "a reduction" if isinstance(given, Term) else repr(given)
        raise KernelError(f"{place}: returns {shown} where '{field.name}' needs a value{hint}")
    value, type = lift(given), STORED_AS[field.dtype.name]
    if field.dtype.kind == "c":
        return f"{type}({value.real.name}, {value.imag.name})"
    if isinstance(value, Complex):
        raise KernelError(f"{place}: returns a complex value for the real field '{field.name}'")
    if field.dtype.kind in "iu" and value.type in (FLOAT, DOUBLE):
        raise KernelError(
            f"{place}: returns a real number for '{field.name}', which holds integers; to drop "
            f"the fraction, use .astype('{field.dtype}')"
        )
    return value.cast_to(type)


class Tracer:
    """The parameters are those for the arguments, then the outputs, then the position."""

    def __init__(self, place: str) -> None:
        self.code = Code()
        self.place = place
        self.parameters: list[Parameter] = []
        self.declarations: list[str] = []
        self.engine_types: list[str] = []
        self.reads: dict[int, list[set[Offset]]] = {}

    def declare(
        self, role: Role, type: str, typed: str, integer: bool = False, axis: int = -1
    ) -> str:
        name = "at" if role == Role.position else f"a{len(self.parameters)}"
        self.parameters.append((role, [], integer, axis))
        self.declarations.append(f"{type} {name}")
        self.engine_types.append(f"Typed<{typed}>")
        return name

    def stand_in(self, given: Any) -> Any:
        """What the function gets for an argument."""
        if isinstance(given, Field):
            read = self.reads[len(self.parameters)] = [set() for _ in range(given.components)]
            accessor = f"In<{STORED_AS[given.dtype.name]}>"
            return Accessor(self.code, self.declare(Role.read, accessor, accessor), given, read)
        if isinstance(given, Table):
            name = self.declare(Role.table, DOUBLE, "ProfileValue<double>", axis=given._axis)
            return Value(self.code, name, DOUBLE, weak=True)
        if isinstance(given, PerRound):
            type = INT if given._type is int else DOUBLE
            name = self.declare(Role.per_round, type, f"RoundValue<{type}>", type == INT)
            return Value(self.code, name, type, weak=True)
        if isinstance(given, complex):
            return Complex(self.code.number(DOUBLE), self.code.number(DOUBLE))
        if isinstance(given, float) or given.__class__ is int:
            return self.code.number(type_of(given))
        return given

    def sort_results(self, returned: Any, outputs: Sequence[Field]) -> tuple[list[Any], list[Term]]:
        """Gives a value or a list for each output, and the reductions."""
        results = list(returned) if isinstance(returned, tuple | list) else [returned]
        terms = [result for result in results if isinstance(result, Term)]
        values = [result for result in results if not isinstance(result, Term)]
        if returned is None or not results:
            raise KernelError(
                f"{self.place}: returns nothing; a kernel returns the values for out="
            )
        if len(outputs) == 1 and len(values) == outputs[0].components > 1:
            values = [values]
        if len(values) != len(outputs):
            wanted = ", ".join(f"'{out.name}' with {out.components}" for out in outputs)
            raise KernelError(
                f"{self.place}: the number of values that it returns is {len(values)}, but out= "
                f"has {wanted or 'no field'}"
            )
        return values, terms

    def write(self, field: Field, result: Any) -> list[str]:
        values = result if isinstance(result, tuple | list) else [result]
        if len(values) != field.components:
            raise KernelError(
                f"{self.place}: '{field.name}' has {field.components} components, but the number "
                f"of values that it returns for it is {len(values)}"
            )
        accessor = f"Out<{STORED_AS[field.dtype.name]}>"
        name = self.declare(Role.write, accessor, f"{accessor}, Use::overwritten")
        return [f"{name}[{c}]() = {stored_in(field, v, self.place)};" for c, v in enumerate(values)]

    def reduce(self, term: Term) -> str:
        type = DOUBLE if term.value.type in (FLOAT, DOUBLE) else INT
        accessor = f"Out<{type}>"
        name = self.declare(
            term.role, accessor, f"{accessor}, Use::term", type == INT, term.kept_axis
        )
        return f"{name}() = static_cast<{type}>({lift(term.value).real.name});"

    def settle_shapes(self) -> None:
        for n, read in self.reads.items():
            shapes = [shape_of(offsets) for offsets in read]
            if len(set(shapes)) > 1:
                self.engine_types[n] = self.engine_types[n][:-1] + ", Use::by_component>"
            self.parameters[n][1].extend(shapes if len(set(shapes)) > 1 else shapes[:1])


def trace_stencil(
    function: Callable[..., Any],
    place: str,
    arguments: Sequence[Any],
    keywords: Sequence[str],
    outputs: Sequence[Field],
) -> Trace:
    """The last of the arguments are passed under the names in `keywords`."""
    tracer = Tracer(place)
    code = tracer.code
    with code.tracing():
        given = [tracer.stand_in(argument) for argument in arguments]
        first = len(given) - len(keywords)
        returned = function(*given[:first], **dict(zip(keywords, given[first:], strict=True)))
        values, terms = tracer.sort_results(returned, outputs)
        # All reads come first, so a field may be both an argument and an output.
        stores = [
            line for pair in zip(outputs, values, strict=True) for line in tracer.write(*pair)
        ]
        stores += map(tracer.reduce, terms)
        code.lines += stores
    if code.uses_position:
        tracer.declare(Role.position, "const Position&", "Position")
    if len(tracer.parameters) > 32:
        raise KernelError(
            f"{place}: has more than 32 fields, tables and reductions; use components"
        )
    tracer.settle_shapes()
    signature = f"void operator()({', '.join(tracer.declarations)})"
    source = source_of(code, signature, STENCIL.format(", ".join(tracer.engine_types)))
    return Trace(source, tracer.parameters, *code.packed())


def trace_wall(function: Callable[..., Any], field: Field) -> tuple[str, bytes]:
    """Returns the source of a custom wall, and its numbers."""
    code, type = Code(), STORED_AS[field.dtype.name]
    with code.tracing():
        ghost = function(Inner(code, field), code.let(INT, "depth", weak=True))
        result = stored_in(field, ghost, place_of(function))
        code.lines.append(f"return {result};")
    signature = f"{type} operator()(Inner<{type}> inner, int depth, const Position& at)"
    return source_of(code, signature, WALL.format(type)), code.packed()[1]
