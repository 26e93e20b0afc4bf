"""Devito, on threads."""

import time
from typing import Any

from devito import Eq, Function, Grid, Operator, TimeFunction, configuration
from problem import Problem

BLOCKS = ((8, 8), (16, 16), (32, 32), (192, 8), (192, 16), (192, 32))


def main() -> None:
    problem = Problem()
    configuration["log-level"] = "ERROR"
    configuration["language"] = "openmp"
    grid = Grid(shape=(problem.n,) * 3, dtype=problem.dtype.type)
    # The wave overwrites the step before, as the others do, so it needs two buffers only.
    u = TimeFunction(name="u", grid=grid, space_order=problem.radius, time_order=1)
    u.data_with_halo[:] = 1
    u.data[0] = u.data[1] = problem.initial()
    c = Function(name="c", grid=grid, space_order=0)
    if problem.work == "wave":
        c.data[:] = problem.speed()

    def ring(r: int) -> Any:  # noqa: ANN401
        return sum(
            u.subs(axis, axis + d * axis.spacing) for axis in grid.dimensions for d in (-r, r)
        )

    operator = Operator(Eq(u.forward, problem.update(u, ring, u.forward, c)), opt="advanced")
    done = 0

    def run(setting: int) -> float:
        nonlocal done
        x, y = (min(size, problem.n) for size in BLOCKS[setting])
        arguments = operator.arguments(
            time_m=done, time_M=done + problem.steps - 1, x0_blk0_size=x, y0_blk0_size=y
        )
        function = operator.cfunction
        done += problem.steps
        start = time.perf_counter()  # without Python's share of Operator.apply
        function(*[arguments[parameter.name] for parameter in operator.parameters])
        return time.perf_counter() - start

    problem.serve([f"{x} x {y} rows" for x, y in BLOCKS], run, lambda: u.data[done % 2])


if __name__ == "__main__":
    main()
