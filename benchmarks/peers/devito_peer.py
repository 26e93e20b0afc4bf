"""Devito, on threads. problem.hpp defines the problems and how compare.py talks to this program."""

import sys
import time
from typing import Any

import numpy as np
from devito import Eq, Function, Grid, Operator, TimeFunction, configuration
from numpy.typing import NDArray

DT = 0.25
WEIGHTS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
BLOCKS = ((8, 8), (16, 16), (32, 32), (192, 8), (192, 16), (192, 32))


def noise(i: NDArray[Any], j: NDArray[Any], k: NDArray[Any]) -> NDArray[np.float64]:
    values: NDArray[np.float64] = (i * 7 + j * j * 13 + k * 29 + i * k) % 101 / 100 - 0.5
    return values


def main() -> None:
    wave, single = sys.argv[1] == "wave", sys.argv[2] == "single"
    n, steps = map(int, sys.argv[3:])
    configuration["log-level"] = "ERROR"
    configuration["language"] = "openmp"
    grid = Grid(shape=(n, n, n), dtype=np.float32 if single else np.float64)
    k, j, i = np.ogrid[:n, :n, :n]
    radius = 4 if wave else 1
    # The wave overwrites the step before, as the others do, so it needs two buffers only.
    u = TimeFunction(name="u", grid=grid, space_order=radius, time_order=1)
    u.data_with_halo[:] = 1
    inner = (slice(n // 4, n - n // 4),) * 3
    for level in range(2):
        u.data[level][inner] = 1 + noise(i, j, k)[inner]

    def ring(r: int) -> Any:  # noqa: ANN401
        return sum(
            u.subs(axis, axis + d * axis.spacing) for axis in grid.dimensions for d in (-r, r)
        )

    if wave:
        c = Function(name="c", grid=grid, space_order=0)
        c.data[:] = 1 + 0.25 * noise(k, i, j)
        laplacian = (
            sum(WEIGHTS[r] * DT**2 * ring(r) for r in range(1, 5)) + 3 * WEIGHTS[0] * DT**2 * u
        )
        update = 2 * u - u.forward + c * c * laplacian
    else:
        update = u + 0.1 * (ring(1) - 6 * u)
    operator = Operator(Eq(u.forward, update), opt="advanced")
    done = 0

    def run(setting: int) -> float:
        nonlocal done
        x, y = (min(size, n) for size in BLOCKS[setting])
        limits = {"time_m": done, "time_M": done + steps - 1, "x0_blk0_size": x, "y0_blk0_size": y}
        arguments = operator.arguments(**limits)
        function = operator.cfunction
        done += steps
        start = time.perf_counter()  # without Python's share of Operator.apply
        function(*[arguments[parameter.name] for parameter in operator.parameters])
        return time.perf_counter() - start

    run(0)
    values = np.asarray(u.data[done % 2], dtype=np.float64) - 1
    print("".join(f"{x} x {y} rows;" for x, y in BLOCKS))
    print(np.sum(values**2), np.sum(values * noise(i, j, k)), flush=True)
    del values
    for line in sys.stdin:
        print(run(int(line)), flush=True)


if __name__ == "__main__":
    main()
