"""The short pieces of docs/python.md, so that they are run."""

import numpy as np

import halocart as hc

grid = hc.Grid(cells=(32, 24, 16), upper=(2, 1.5, 1), periodic=(True, False, False))
u = hc.Field(grid, "u")
velocity = hc.Field(grid, "velocity", "float32", components=["x", "y", "z"])

u.set_boundary(hc.dirichlet(0.0))
u.set_boundary(hc.dirichlet(lambda x, y, z: hc.sin(np.pi * x)), "z_upper")
velocity.fill([1, 0, 0])
u.fill(lambda x, y, z: hc.where(x < 0.5, y, 0))

x, y, z = u.mesh  # this rank's coordinates
with u.modify() as a:  # this rank's values, indexed [k, j, i]
    a += np.interp(z, [0, 0.3, 1], [0, 5, 1])
whole = u.gather()  # all values on rank 0, and None on the others

dt = 0.01
new = u.like("new")


@hc.kernel
def carry(t: hc.Accessor, v: hc.Accessor) -> hc.Value:
    at = hc.position()
    slope = hc.where(v["x"]() > 0, t() - t(-1, 0, 0), t(1, 0, 0) - t()) / at.dx
    change = dt * v["x"]() * slope
    return t() - change, hc.max(abs(change))


largest_change = carry(u, velocity, out=new)
hc.swap_values(u, new)

probes = hc.Probes(grid, [(1.0, 0.75, 0.5), (0.2, 0.2, 0.2)])
values = probes.sample(u)  # one for each point, on every rank
probes.inject(u, [0.5, -0.5])

f = hc.Field(grid, "f")
f.fill(1.0)
report = hc.PoissonSolver(grid).solve(u, f, tolerance=1e-8)

hc.write_checkpoint("run/state.h5", [u, velocity], step=1, time=dt, user={"dt": dt})
step, time, user = hc.read_checkpoint("run/state.h5", [u, velocity])

snapshots = hc.Snapshots("run")
with hc.ProbeLog("run/probes.h5", probes, u, names=["centre", "corner"]) as log:
    program = hc.Program(grid)
    program.apply(carry, u, velocity, out=new, use=lambda n, largest_change: None)
    program.swap_values(u, new)
    program.call(lambda n: log.write(n + 1, (n + 1) * dt), every=5, first=4)
    program.call(lambda n: snapshots.write(u, n + 1, (n + 1) * dt), every=10, first=9)
    program.run(20)

if grid.rank == 0:
    state = hc.open("run/state.h5")
    array = state["u"]  # indexed [k, j, i]
    x, y, z = state.coordinates("u")
    values = state.probe([(1.0, 0.75, 0.5)], "u")

    mean_by_height = hc.open("run").to_xarray()["u"].mean(["x", "y"])
    trace = hc.open("run/probes.h5").to_xarray()["u"].sel(probe="centre")
    print(largest_change, report.iterations, values, mean_by_height.values, trace.values)
