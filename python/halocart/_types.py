"""The C++ types that a kernel computes in, and those that fields store."""

from typing import Any

import numpy as np

BOOL, INT, UINT, FLOAT, DOUBLE = "bool", "std::int64_t", "std::uint64_t", "float", "double"
WIDENING = (BOOL, INT, UINT, FLOAT, DOUBLE)
PACKING = {INT: "q", UINT: "Q", DOUBLE: "d"}
STORED_AS = {"float32": FLOAT, "float64": DOUBLE}
STORED_AS |= {"complex64": "Kokkos::complex<float>", "complex128": "Kokkos::complex<double>"}
STORED_AS |= {f"{sign}int{n}": f"std::{sign}int{n}_t" for sign in ("", "u") for n in (8, 32, 64)}


def type_of(number: float) -> str:
    if isinstance(number, int) and -(1 << 63) <= number < 1 << 64:
        return INT if number < 1 << 63 else UINT
    return DOUBLE


def computed_as(dtype: np.dtype[Any]) -> str:
    """The type in which a kernel works on such values, or on their two parts."""
    if dtype.kind in "fc":
        return FLOAT if dtype in (np.float32, np.complex64) else DOUBLE
    return BOOL if dtype.kind == "b" else UINT if dtype == np.uint64 else INT
