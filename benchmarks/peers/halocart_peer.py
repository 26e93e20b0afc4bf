"""halocart from Python, on ranks: the heat kernel of examples/python/heat.py."""

import sys
import time

import numpy as np
from problem import Problem, noise

import halocart as hc


@hc.kernel
def diffuse(t: hc.Accessor, c: float) -> hc.Value:
    return t() + c * (
        t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) + t(0, 0, -1) + t(0, 0, 1) - 6 * t()
    )


def main() -> None:
    problem = Problem()
    grid = hc.Grid(problem.n)
    u = hc.Field(grid, "u", problem.dtype)
    new = u.like("new")
    u.fill(problem.initial())
    program = hc.Program(grid)
    program.apply(diffuse, u, 0.1, out=new)
    program.swap_values(u, new)
    mailbox = hc.Field(hc.Grid((grid.size, 1, 1), ranks=(grid.size, 1, 1)), "setting", "int32")

    def run(setting: int) -> float:
        start = time.perf_counter()
        if setting == 1:
            program.run(problem.steps)
        for _ in range(problem.steps if setting == 0 else 0):
            diffuse(u, 0.1, out=new)
            hc.swap_values(u, new)
        hc.max(mailbox)  # waits for the slowest rank
        return time.perf_counter() - start

    run(0)
    if (values := u.gather()) is not None:
        values = np.asarray(values, dtype=np.float64) - 1
        print("Python call;Python Program;")
        print(
            np.sum(values**2), np.sum(values * noise(problem.i, problem.j, problem.k)), flush=True
        )
    del values
    while True:
        # In `agree` the other ranks sleep, and so leave the cores to the other contenders.
        line = grid.agree(lambda: sys.stdin.readline() if grid.rank == 0 else "")
        with mailbox.modify() as own:
            own[...] = int(line or -1)
        if (setting := hc.max(mailbox)) < 0:
            return
        seconds = run(setting)
        if grid.rank == 0:
            print(seconds, flush=True)


if __name__ == "__main__":
    main()
