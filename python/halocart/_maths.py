"""Maths for kernels, with the same bits on any CPU or GPU.

Outside a kernel these functions take real numbers and arrays, and compute in float64.
"""

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._arguments import converted
from ._types import BOOL, FLOAT
from ._values import (
    Complex,
    Traced,
    combine,
    common_type,
    current,
    lift,
    lift_real,
    numpy_functions,
    operate,
    operator,
    power,
)


def call(name: str, *given: Any, least: str = FLOAT) -> Any:
    """`hc::math::name`, traced or computed."""
    if any(isinstance(one, Traced) for one in given):
        operands = ", ".join(["{}"] * len(given))
        values = (lift_real(name, one) for one in given)
        return combine(f"math::{name}({operands})", *values, least=least)
    arrays = np.broadcast_arrays(*(converted(f"{name}'s arguments", a, np.float64) for a in given))
    result = _core.evaluate(name, arrays[0].ravel(), arrays[-1].ravel()).reshape(arrays[0].shape)
    return result if result.ndim else float(result)


def function_of_one(name: str, text: str) -> Callable[[Any], Any]:
    def function(x: Any) -> Any:
        return call(name, x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = text
    return function


sqrt = function_of_one("sqrt", "The square root.")
cbrt = function_of_one("cbrt", "The cube root.")
floor = function_of_one("floor", "Rounds down.")
ceil = function_of_one("ceil", "Rounds up.")
round = function_of_one("round", "Rounds to the nearest whole number, and a half away from 0.")
expm1 = function_of_one("expm1", "`exp(x) - 1`, also for a small `x`.")
log = function_of_one("log", "The natural logarithm.")
log1p = function_of_one("log1p", "`log(1 + x)`, also for a small `x`.")
sinh = function_of_one("sinh", "The hyperbolic sine.")
cosh = function_of_one("cosh", "The hyperbolic cosine.")
tanh = function_of_one("tanh", "The hyperbolic tangent.")
sin = function_of_one("sin", "The sine, or NaN for an angle above 1e9 in size.")
cos = function_of_one("cos", "The cosine, or NaN for an angle above 1e9 in size.")
tan = function_of_one("tan", "The tangent, or NaN for an angle above 1e9 in size.")
asin = function_of_one("asin", "The inverse sine.")
acos = function_of_one("acos", "The inverse cosine.")
atan = function_of_one("atan", "The inverse tangent.")


def exp(x: Any) -> Any:
    """The exponential, also of a complex value."""
    if isinstance(x, Complex):
        return Complex(cos(x.imag), sin(x.imag)) * exp(x.real)
    if not isinstance(x, Traced) and np.iscomplexobj(x):
        return exp(np.real(x)) * (cos(np.imag(x)) + 1j * sin(np.imag(x)))
    return call("exp", x)


def atan2(y: Any, x: Any) -> Any:
    """The angle of the point (x, y)."""
    return call("atan2", y, x)


def copysign(size: Any, sign: Any) -> Any:
    """`size` with the sign of `sign`."""
    return call("copysign", size, sign)


def minimum(a: Any, b: Any) -> Any:
    """The smaller of two. Where one is NaN, it is the first."""
    return call("min", a, b, least=BOOL)


def maximum(a: Any, b: Any) -> Any:
    """The larger of two. Where one is NaN, it is the first."""
    return call("max", a, b, least=BOOL)


def clip(x: Any, lowest: Any, highest: Any) -> Any:
    """The number from `lowest` to `highest` that is nearest to `x`. A NaN stays."""
    return minimum(maximum(x, lowest), highest)


def flush(x: Any, threshold: Any = None) -> Any:
    """0 for a number below `threshold` in size, and otherwise the number.

    It keeps subnormal numbers out of a field, on which some CPUs are slow. The default threshold is
    1e-292 for float64, and 1e-31 for float32.
    """
    if threshold is not None:
        return call("flush", x, threshold)
    if isinstance(x, Traced):
        return call("flush", x)
    return call("flush", x, np.finfo(float).tiny / np.finfo(float).eps)


def where(condition: Any, a: Any, b: Any) -> Any:
    """`a` where the condition holds, and `b` elsewhere. Both are computed."""
    if current.get() is None:
        return np.where(condition, a, b)[()]
    test, x, y = lift_real("a condition", condition), lift(a), lift(b)
    if isinstance(x, Complex) or isinstance(y, Complex):
        return Complex(where(test, x.real, y.real), where(test, x.imag, y.imag))
    return combine(test.name + " ? {} : {}", x, y, least=common_type(x, y, least=BOOL))


numpy_functions.update(
    {name: globals()[name] for name in "sqrt cbrt floor ceil exp expm1 log log1p".split()},
    **{name: globals()[name] for name in "sinh cosh tanh sin cos tan copysign where".split()},
    **{f"arc{name[1:]}": globals()[name] for name in ("asin", "acos", "atan", "atan2")},
    # Unlike ours, numpy's give NaN whichever operand is NaN.
    minimum=lambda a, b: where(operate("!=", b, b), b, minimum(a, b)),
    maximum=lambda a, b: where(operate("!=", b, b), b, maximum(a, b)),
    clip=clip,
    power=power,
    square=lambda x: power(x, 2),
    absolute=builtins.abs,
    negative=lambda x: -x,
    conjugate=lambda x: x.conjugate(),
    real=lambda x: x.real,
    imag=lambda x: x.imag,
    isnan=lambda x: x != x,
    sign=lambda x: where(x > 0, 1, where(x < 0, -1, x)),
)
numpy_functions.update(
    (name, operator(symbol))
    for name, symbol in map(
        str.split,
        "add +,subtract -,multiply *,divide /,floor_divide //,remainder %,less <,less_equal <=,"
        "greater >,greater_equal >=,equal ==,not_equal !=,bitwise_and &,bitwise_or |,"
        "bitwise_xor ^,left_shift <<,right_shift >>".split(","),
    )
)
