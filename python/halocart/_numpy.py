"""Lets numpy's functions take a kernel's values, as in `np.sin(t())`."""

from . import _maths as maths
from ._values import numpy_functions, operate, operator, power

ALIKE = (
    *(maths.sqrt, maths.cbrt, maths.floor, maths.ceil, maths.exp, maths.expm1, maths.log),
    *(maths.log1p, maths.sinh, maths.cosh, maths.tanh, maths.sin, maths.cos, maths.tan),
    *(maths.copysign, maths.where, maths.clip, power),
)
OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//"}
OPERATORS |= {"remainder": "%", "less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!="}
OPERATORS |= {"greater": ">", "greater_equal": ">=", "left_shift": "<<", "right_shift": ">>"}
OPERATORS |= {"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^"}

numpy_functions.update({function.__name__: function for function in ALIKE})
numpy_functions.update({name: operator(symbol) for name, symbol in OPERATORS.items()})
numpy_functions.update(
    arcsin=maths.asin,
    arccos=maths.acos,
    arctan=maths.atan,
    arctan2=maths.atan2,
    # Unlike ours, numpy's give NaN whichever operand is NaN.
    minimum=lambda a, b: maths.where(operate("!=", b, b), b, maths.minimum(a, b)),
    maximum=lambda a, b: maths.where(operate("!=", b, b), b, maths.maximum(a, b)),
    square=lambda x: power(x, 2),
    absolute=abs,
    negative=lambda x: -x,
    conjugate=lambda x: x.conjugate(),
    real=lambda x: x.real,
    imag=lambda x: x.imag,
    isnan=lambda x: x != x,
    sign=lambda x: maths.where(x > 0, 1, maths.where(x < 0, -1, x)),
)
