"""Maths for kernels, with the same bits on any CPU or GPU.

Outside a kernel these functions take real numbers and arrays, and compute in float64.
"""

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
    lift,
    lift_real,
)


def call(name: str, *given: Any) -> Any:
    """`hc::math::name`, traced or computed."""
    if any(isinstance(one, Traced) for one in given):
        operands = ", ".join(["{}"] * len(given))
        values = (lift_real(name, one) for one in given)
        return combine(f"math::{name}({operands})", *values, least=FLOAT)
    arrays = np.broadcast_arrays(*(converted(f"{name}'s arguments", a, np.float64) for a in given))
    result = _core.evaluate(name, arrays[0].ravel(), arrays[-1].ravel()).reshape(arrays[0].shape)
    return result if result.ndim else float(result)


def sqrt(x: Any) -> Any:
    """The square root."""
    return call("sqrt", x)


def cbrt(x: Any) -> Any:
    """The cube root."""
    return call("cbrt", x)


def floor(x: Any) -> Any:
    """Rounds down."""
    return call("floor", x)


def ceil(x: Any) -> Any:
    """Rounds up."""
    return call("ceil", x)


def round(x: Any) -> Any:
    """Rounds to the nearest whole number, and a half away from 0."""
    return call("round", x)


def expm1(x: Any) -> Any:
    """`exp(x) - 1`, also for a small `x`."""
    return call("expm1", x)


def log(x: Any) -> Any:
    """The natural logarithm."""
    return call("log", x)


def log1p(x: Any) -> Any:
    """`log(1 + x)`, also for a small `x`."""
    return call("log1p", x)


def sinh(x: Any) -> Any:
    """The hyperbolic sine."""
    return call("sinh", x)


def cosh(x: Any) -> Any:
    """The hyperbolic cosine."""
    return call("cosh", x)


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return call("tanh", x)


def sin(x: Any) -> Any:
    """The sine, or NaN for an angle above 1e9 in size."""
    return call("sin", x)


def cos(x: Any) -> Any:
    """The cosine, or NaN for an angle above 1e9 in size."""
    return call("cos", x)


def tan(x: Any) -> Any:
    """The tangent, or NaN for an angle above 1e9 in size."""
    return call("tan", x)


def asin(x: Any) -> Any:
    """The inverse sine."""
    return call("asin", x)


def acos(x: Any) -> Any:
    """The inverse cosine."""
    return call("acos", x)


def atan(x: Any) -> Any:
    """The inverse tangent."""
    return call("atan", x)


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
    return where(np.less(b, a), b, a)


def maximum(a: Any, b: Any) -> Any:
    """The larger of two. Where one is NaN, it is the first."""
    return where(np.less(a, b), b, a)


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
    if not any(isinstance(one, Traced) for one in (condition, a, b)):
        return np.where(condition, a, b)[()]
    test, x, y = lift_real("a condition", condition), lift(a), lift(b)
    if isinstance(x, Complex) or isinstance(y, Complex):
        return Complex(where(test, x.real, y.real), where(test, x.imag, y.imag))
    return combine(test.name + " ? {} : {}", x, y, least=common_type(x, y, least=BOOL))
