"""The values that a kernel computes with while it is traced. Each operation writes a line of C++.

No name or number of the user's goes into that code: variables are numbered, and numbers are members
of the kernel's object, which are set for each call.
"""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import reprlib
import struct
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ._errors import mistake
from ._types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    PACKING,
    STORED_AS,
    UINT,
    WIDENING,
    computed_as,
    type_of,
)

LONGEST_PRODUCT = 15

current: contextvars.ContextVar[Code | None] = contextvars.ContextVar("code", default=None)
numpy_functions: dict[str, Callable[..., Any]] = {}
"""What stands in for numpy's functions on traced values, by their names."""


class Code:
    """The body of one kernel, and its numbers: first the arguments of a call, then constants."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.number_types: list[str] = []
        self.constants: list[float] = []
        self.uses_position = False

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)

    def let(self, type: str, expression: str, weak: bool = False) -> Value:
        name = f"v{len(self.lines)}"
        self.lines.append(f"const auto {name} = static_cast<{type}>({expression});")
        return Value(self, name, type, weak)

    def number(self, type: str) -> Value:
        self.number_types.append(DOUBLE)
        return Number(self, len(self.number_types) - 1, type)

    def constant(self, number: float) -> Value:
        self.constants.append(number)
        return self.number(type_of(number))

    def packed(self) -> tuple[str, bytes]:
        """The format of the arguments' numbers for `struct`, and the bytes of the constants."""
        formats = "".join(PACKING[type] for type in self.number_types)
        first = len(formats) - len(self.constants)
        return formats[:first], struct.pack(formats[first:], *self.constants)


def code_in_use(what: str) -> Code:
    code = current.get()
    if code is None:
        raise mistake(f"{what} serves only inside a kernel")
    return code


def lift(given: Any) -> Value | Complex:
    """Any operand, as a traced value."""
    code = code_in_use("a kernel's value")
    if isinstance(given, np.generic) or (isinstance(given, np.ndarray) and given.ndim == 0):
        given = given.item()
    if isinstance(given, Complex):
        lift(given.real)
        return given
    if isinstance(given, Value):
        if given.code is not code:
            raise mistake("this value was kept from another call of a kernel")
        return given
    if isinstance(given, bool):
        return code.let(BOOL, code.constant(given).name, weak=True)
    if isinstance(given, int | float):
        return code.constant(given)
    if isinstance(given, complex):
        return Complex(code.constant(given.real), code.constant(given.imag))
    if inspect.isfunction(given):
        raise mistake("a function is no number; for a Program's stage, pass hc.per_round(function)")
    if callable(given):
        raise mistake(
            f"{given!r} is no number; read a field's argument by calling it: t(), t(1, 0, 0)"
        )
    raise mistake(f"a kernel computes with single numbers, but got {reprlib.repr(given)}")


def lift_real(what: str, given: Any) -> Value:
    value = lift(given)
    if isinstance(value, Complex):
        raise mistake(f"{what} takes no complex value; use its .real, .imag or abs()")
    return value


def common_type(*values: Value, least: str = INT) -> str:
    """A Python number takes the precision of the field values that it meets."""
    widest = max((least, *(value.type for value in values)), key=WIDENING.index)
    if widest not in (FLOAT, DOUBLE):
        return widest
    firm = {value.type for value in values if not value.weak}
    return FLOAT if FLOAT in firm and DOUBLE not in firm else DOUBLE


def combine(form: str, *values: Value, least: str = INT, result: str | None = None) -> Value:
    """Fills the C++ expression `form` with the values, all in their common type."""
    type = common_type(*values, least=least)
    operands = (value.cast_to(type) for value in values)
    return values[0].code.let(result or type, form.format(*operands), all(v.weak for v in values))


def arithmetic(symbol: str, a: Value, b: Value) -> Value:
    if symbol == "/":
        return combine("{} / {}", a, b, least=FLOAT)
    wraps = common_type(a, b) in (INT, UINT)
    return combine(f"bits({{}}) {symbol} bits({{}})" if wraps else f"{{}} {symbol} {{}}", a, b)


def compare(symbol: str, a: Value, b: Value) -> Value:
    if {a.type, b.type} == {INT, UINT}:
        return a.code.let(BOOL, f"__int128({a.name}) {symbol} __int128({b.name})")
    return combine(f"{{}} {symbol} {{}}", a, b, result=BOOL)


def bitwise(symbol: str, a: Value, b: Value) -> Value:
    if common_type(a, b) in (FLOAT, DOUBLE):
        raise mistake(
            f"{symbol} needs integers or comparisons; put those in brackets: (a < b) & (c < d)"
        )
    if shift := {"<<": "shift_left", ">>": "shift_right"}.get(symbol):
        return combine(shift + "({}, {})", a, b)
    return combine(f"{{}} {symbol} {{}}", a, b, least=BOOL)


def operate(symbol: str, left: Any, right: Any) -> Any:
    a, b = lift(left), lift(right)
    if isinstance(a, Complex) or isinstance(b, Complex):
        return operate_on_complex(symbol, a, b)
    if symbol in ("+", "-", "*", "/"):
        return arithmetic(symbol, a, b)
    if symbol in ("//", "%"):
        return combine(("modulo" if symbol == "%" else "floor_divide") + "({}, {})", a, b)
    if symbol in ("&", "|", "^", "<<", ">>"):
        return bitwise(symbol, a, b)
    return compare(symbol, a, b)


def operate_on_complex(symbol: str, a: Value | Complex, b: Value | Complex) -> Any:
    """A real operand stays real, as with Kokkos::complex."""
    if symbol in ("==", "!="):
        equal = (a.real == b.real) & (a.imag == b.imag)
        return equal if symbol == "==" else ~equal
    if symbol in ("+", "-"):
        signed = b if symbol == "+" else -b
        if isinstance(a, Value) or isinstance(b, Value):
            return Complex(a.real + signed.real, (signed if isinstance(a, Value) else a).imag)
        return Complex(a.real + signed.real, a.imag + signed.imag)
    if symbol in ("*", "/") and isinstance(b, Value):
        return Complex(arithmetic(symbol, a.real, b), arithmetic(symbol, a.imag, b))
    if symbol == "*" and isinstance(a, Value):
        return b * a
    if symbol == "*":
        return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)
    if symbol == "/":
        size = abs(b.real) + abs(b.imag)  # by which no square overflows
        scaled = b.conjugate() / size
        return a / size * scaled / (scaled.real * scaled.real + scaled.imag * scaled.imag)
    raise mistake(f"{symbol} takes no complex value; use its .real, .imag or abs()")


def power(base: Any, exponent: Any) -> Any:
    x = lift(base)
    is_real = isinstance(x, Value) and x.type in (FLOAT, DOUBLE)
    if not isinstance(exponent, int | np.integer) or (
        is_real and abs(int(exponent)) > LONGEST_PRODUCT
    ):
        x, y = (lift_real("a power that is not whole", one) for one in (x, exponent))
        if y.type in (FLOAT, DOUBLE):
            return combine("math::pow({}, {})", x, y, least=FLOAT)
        return combine(f"math::pow({{0}}, {y.name})", x, y, least=FLOAT)
    if isinstance(x, Value) and (is_real or exponent < 0):
        return combine(f"math::pow({{}}, {int(exponent)})", x, least=FLOAT)
    product = x if exponent else lift(1)
    for bit in bin(abs(int(exponent)))[3:]:
        product = product * product * x if bit == "1" else product * product
    return product if exponent >= 0 else 1 / product


def operator(symbol: str) -> Callable[[Any, Any], Any]:
    return lambda a, b: operate(symbol, a, b)


def reflected(symbol: str) -> Callable[[Any, Any], Any]:
    return lambda b, a: operate(symbol, a, b)


class Traced:
    """Python's operators, for real and complex values."""

    __slots__ = ()
    __add__, __radd__ = operator("+"), reflected("+")
    __sub__, __rsub__ = operator("-"), reflected("-")
    __mul__, __rmul__ = operator("*"), reflected("*")
    __truediv__, __rtruediv__ = operator("/"), reflected("/")
    __floordiv__, __rfloordiv__ = operator("//"), reflected("//")
    __mod__, __rmod__ = operator("%"), reflected("%")
    __and__, __rand__ = operator("&"), reflected("&")
    __or__, __ror__ = operator("|"), reflected("|")
    __xor__, __rxor__ = operator("^"), reflected("^")
    __lshift__, __rlshift__ = operator("<<"), reflected("<<")
    __rshift__, __rrshift__ = operator(">>"), reflected(">>")
    __lt__, __le__, __gt__, __ge__ = operator("<"), operator("<="), operator(">"), operator(">=")

    def __eq__(self, other: object) -> Any:
        return operate("==", self, other)

    def __ne__(self, other: object) -> Any:
        return operate("!=", self, other)

    def __pow__(self, exponent: Any) -> Any:
        return power(self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return power(base, self)

    def __pos__(self) -> Any:
        return self

    def __bool__(self) -> NoReturn:
        raise mistake(
            "Python cannot decide on a value that is known only when the kernel runs. For `if`, "
            "use hc.where; for `and`, `or` and `not`, use &, | and ~; for `min` and `max`, use "
            "hc.minimum and hc.maximum"
        )

    def __float__(self) -> NoReturn:
        raise mistake(
            "this value is known only when the kernel runs, so it is no Python number. For "
            "math.sin and the like, use hc.sin; for int() and float(), use .astype()"
        )

    __complex__ = __int__ = __round__ = __float__

    def __index__(self) -> NoReturn:
        raise mistake(
            "offsets, components, list indices and ranges must be known when the kernel is traced, "
            "but its arguments are known only when it runs; use a variable from outside the kernel"
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__":
            raise mistake(f"a kernel cannot use numpy's {ufunc.__name__}.{method}")
        return self.__array_function__(ufunc, (), inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if options or function.__name__ not in numpy_functions:
            raise mistake(f"a kernel cannot use numpy's {function.__name__} like this")
        return numpy_functions[function.__name__](*inputs)


class Value(Traced):
    """A real number, an integer or a truth value. A weak one comes from Python numbers alone."""

    __slots__ = ("_name", "code", "type", "weak")

    def __init__(self, code: Code, name: str, type: str, weak: bool = False) -> None:
        self.code, self._name, self.type, self.weak = code, name, type, weak

    @property
    def name(self) -> str:
        return self._name

    def cast_to(self, type: str) -> str:
        return f"static_cast<{type}>({self.name})"

    @property
    def real(self) -> Value:
        return self

    @property
    def imag(self) -> Value:
        return self.code.let(self.type, "0", self.weak)

    def conjugate(self) -> Value:
        return self

    def __neg__(self) -> Value:
        value = lift_real("-", self)
        return combine("-{}" if self.type in (FLOAT, DOUBLE) else "0 - bits({})", value)

    def __abs__(self) -> Value:
        signed = "{0} < 0 ? 0 - bits({0}) : bits({0})"
        return combine(signed if self.type == INT else "math::abs({})", lift_real("abs", self))

    def __invert__(self) -> Value:
        return bitwise("^", lift_real("~", self), lift_real("~", True if self.type == BOOL else -1))

    def astype(self, dtype: DTypeLike) -> Value | Complex:
        """A real number loses its fraction in an integer, and an integer its upper bits."""
        wanted, name = np.dtype(dtype), lift_real("astype", self).name
        if wanted.kind == "c":
            return Complex(self, self.imag).astype(wanted)
        stored = BOOL if wanted.kind == "b" else STORED_AS.get(wanted.name)
        if stored is None:
            raise mistake(f"a kernel has no values of type {wanted}")
        cast = (
            "truncated" if wanted.kind in "iu" and self.type in (FLOAT, DOUBLE) else "static_cast"
        )
        return self.code.let(computed_as(wanted), f"{cast}<{stored}>({name})")

    def __repr__(self) -> str:
        return "<a kernel's value, known only when it runs>"


class Number(Value):
    """A member of the kernel's object. An integer is kept as a double unless it serves as an
    integer, so that 0 and 0.0 give the same code."""

    __slots__ = ("place",)

    def __init__(self, code: Code, place: int, type: str) -> None:
        super().__init__(code, f"n{place}", type, weak=True)
        self.place = place

    @property
    def name(self) -> str:
        self.code.number_types[self.place] = self.type
        return self._name

    def cast_to(self, type: str) -> str:
        return f"static_cast<{type}>({self._name if type in (FLOAT, DOUBLE) else self.name})"


class Complex(Traced):
    """Two real values of one type."""

    __slots__ = ("imag", "real")

    def __init__(self, real: Value, imag: Value) -> None:
        alike = (real.type, real.weak) == (imag.type, imag.weak) and real.type in (FLOAT, DOUBLE)
        self.real: Value = real if alike else combine("{0}", real, imag, least=FLOAT)
        self.imag: Value = imag if alike else combine("{1}", real, imag, least=FLOAT)

    def conjugate(self) -> Complex:
        return Complex(self.real, -self.imag)

    def __neg__(self) -> Complex:
        return Complex(-self.real, -self.imag)

    def __abs__(self) -> Value:
        parts = "math::abs({0}), math::abs({1})"
        large = combine(f"math::max({parts})", self.real, self.imag)
        ratio = combine(f"math::min({parts})", self.real, self.imag) / large
        # The sum serves where the ratio is NaN: for two zeros, two infinities, or a NaN.
        size = "{1} == {1} && {2} == {2} ? {0} * math::sqrt(1 + {1} * {1}) : {2}"
        return combine(size, large, ratio, abs(self.real) + abs(self.imag))

    def astype(self, dtype: DTypeLike) -> Complex:
        if np.dtype(dtype).kind != "c":
            raise mistake("this would drop the imaginary part; use .real")
        part = computed_as(np.dtype(dtype))
        return Complex(*(self.real.code.let(part, v.name) for v in (self.real, self.imag)))
