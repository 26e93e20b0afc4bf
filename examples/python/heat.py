"""The heat equation, on any number of ranks: mpiexec -n 2 python heat.py"""

import halocart as hc

grid = hc.Grid(cells=(128, 128, 128), periodic=(True, True, False))
u = hc.Field(grid, "temperature", halo=1)
u.set_boundary(hc.dirichlet(0.0))
u.fill(lambda x, y, z: z * (1 - z))
new = u.like("next")


@hc.kernel
def diffuse(t: hc.Accessor, c: float) -> hc.Value:
    return t() + c * (
        t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) + t(0, 0, -1) + t(0, 0, 1) - 6 * t()
    )


for _ in range(1000):
    diffuse(u, 0.1, out=new)
    hc.swap_values(u, new)

values = hc.Probes(grid, [(0.5, 0.5, 0.5), (0.1, 0.2, 0.3)]).sample(u)  # on every rank
hc.write_checkpoint("heat.h5", [u], step=1000, time=1.0)
if grid.rank == 0:
    print(f"{values[0]:.17g} {values[1]:.17g}")
