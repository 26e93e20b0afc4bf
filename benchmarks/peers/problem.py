"""problem.hpp, for the peers that are written in Python. Arrays are indexed by z, y and x."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

DT = 0.25
WEIGHTS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
OMEGA = 1.2


def noise(i: NDArray[Any], j: NDArray[Any], k: NDArray[Any]) -> NDArray[np.float64]:
    values: NDArray[np.float64] = (i * 7 + j * j * 13 + k * 29 + i * k) % 101 / 100 - 0.5
    return values


class Problem:
    def __init__(self) -> None:
        self.work = sys.argv[1]
        self.dtype = np.dtype("float32" if sys.argv[2] == "single" else "float64")
        self.n, self.steps = map(int, sys.argv[3:])
        self.radius = 4 if self.work == "wave" else 1
        self.k, self.j, self.i = np.ogrid[: self.n, : self.n, : self.n]

    def initial(self) -> NDArray[np.float64]:
        values = np.ones((self.n,) * 3)
        inner = (slice(self.n // 4, self.n - self.n // 4),) * 3
        height = 0.1 if self.work == "lattice" else 1
        values[inner] += height * noise(self.i, self.j, self.k)[inner]
        return values

    def speed(self) -> NDArray[np.float64]:
        return 1 + 0.25 * noise(self.k, self.i, self.j)

    def update(self, u: Any, ring: Callable[[int], Any], before: Any, c: Any) -> Any:  # noqa: ANN401
        """The new value as a formula. `ring(r)` is the sum of the six values at that distance."""
        if self.work == "heat":
            return u + 0.1 * (ring(1) - 6 * u)
        rings = sum(WEIGHTS[r] * DT**2 * ring(r) for r in range(1, 5))
        return 2 * u - before + c * c * (rings + 3 * WEIGHTS[0] * DT**2 * u)

    def serve(
        self,
        settings: Sequence[str],
        run: Callable[[int], float],
        field: Callable[[], NDArray[Any]],
    ) -> None:
        """`run` takes the steps with one of the settings, and returns their seconds."""
        run(0)
        values = np.asarray(field(), dtype=np.float64) - 1
        print("".join(f"{setting};" for setting in settings))
        print(np.sum(values**2), np.sum(values * noise(self.i, self.j, self.k)), flush=True)
        del values
        for line in sys.stdin:
            print(run(int(line)), flush=True)
