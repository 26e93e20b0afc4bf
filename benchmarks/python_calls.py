"""What a Python kernel costs beside its work: to compile, to load from the cache, and to call.

python benchmarks/python_calls.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from types import SimpleNamespace

import halocart as hc

FACTOR = 0.1
SETTINGS = SimpleNamespace(factor=0.1)
CALLS = 20_000


def smoothed(t: hc.Accessor, c: float) -> hc.Value:
    return t() + c * (
        t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) + t(0, 0, -1) + t(0, 0, 1) - 6 * t()
    )


def seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def measure(cache: str) -> None:
    grid = hc.Grid(4)
    u, new = hc.Field(grid, "u"), hc.Field(grid, "new")
    diffuse = hc.kernel(smoothed)
    print(f"first call, {cache} cache: {seconds(lambda: diffuse(u, 0.1, out=new)):.3f} s")
    if cache == "empty":
        return
    from_global = hc.kernel(lambda t: smoothed(t, FACTOR))
    from_object = hc.kernel(lambda t: smoothed(t, SETTINGS.factor))
    program = hc.Program(grid)
    program.apply(diffuse, u, 0.1, out=new)
    calls: dict[str, tuple[Callable[[], object], int]] = {
        "an argument": (lambda: diffuse(u, 0.1, out=new), CALLS),
        "a global": (lambda: from_global(u, out=new), CALLS),
        "an object's attribute": (lambda: from_object(u, out=new), CALLS // 20),
    }
    for name, (call, times) in calls.items():
        call()
        # A Program's rounds are the same sweeps, with no Python between them.
        more = [
            seconds(call, times) - seconds(lambda: program.run(CALLS)) / CALLS for _ in range(7)
        ]
        print(
            f"a later call, with its number in {name}: {1e6 * statistics.median(more):.1f} us more"
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as directory:
            for state in ("empty", "filled"):
                environment = os.environ | {"HALOCART_CACHE_DIR": directory}
                subprocess.run([sys.executable, __file__, state], env=environment, check=True)
