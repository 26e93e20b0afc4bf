"""A pulse from a point source, with the whole step as a Program: mpiexec -n 2 python ripples.py

It solves p_tt = laplacian(p) + source, to fourth order in space and second order in time, and
compares what two receivers record with the exact solution.
"""

import math

import numpy as np

import halocart as hc

CELLS, STEPS, FREQUENCY = 96, 400, 6.0
h = 1 / CELLS
dt = h / 6

grid = hc.Grid(cells=CELLS)
p = hc.Field(grid, "pressure", halo=2)
other = p.like("other")  # the step before, and then the step after


def pulse(time: float) -> float:
    """A Ricker wavelet."""
    phase = (math.pi * (FREQUENCY * time - 1.2)) ** 2
    return (1 - 2 * phase) * math.exp(-phase)


def laplacian(f: hc.Accessor) -> hc.Value:
    def ring(r: int) -> hc.Value:
        return sum(f.along(axis, -r) + f.along(axis, r) for axis in ("x", "y", "z"))

    return (16 * ring(1) - ring(2) - 90 * f()) * (1 / (12 * h**2))


@hc.kernel
def leapfrog(now: hc.Accessor, before: hc.Accessor) -> hc.Value:
    return hc.flush(2 * now() - before() + dt**2 * laplacian(now))


source = hc.Probes(grid, [(0.5, 0.5, 0.5)], interpolation="cubic")
receivers = hc.Probes(grid, [(0.7, 0.5, 0.5), (0.6, 0.6, 0.6)], interpolation="cubic")
snapshots = hc.Snapshots("ripples", slice={"z": 0.5})
recorded = []

step = hc.Program(grid)
step.apply(leapfrog, p, other, out=other)
step.inject(source, other, lambda n: pulse(n * dt) * dt**2 / h**3)
step.swap_values(p, other)
step.sample(receivers, p, lambda n, values: recorded.append(values))
step.call(lambda n: snapshots.write(p, n + 1, (n + 1) * dt), every=100, first=99)
step.run(STEPS)

distances = np.linalg.norm(receivers.points - source.points, axis=1)
exact = [[pulse((n + 1) * dt - r) / (4 * math.pi * r) for r in distances] for n in range(STEPS)]
error = np.abs(np.array(recorded) - exact).max() / np.max(exact)
if grid.rank == 0:
    print(f"The receivers are within {error:.1%} of the exact solution.")
