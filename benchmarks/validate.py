"""Compares the solver and the flow and Euler apps with exact solutions and published data.

Prints the figures of docs/validation.md, and draws its plots.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from shocks import Array, blast_radii, sedov_radius, sod_density

SOURCE = Path(__file__).resolve().parents[1]
# Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982): u on the line x = 0.5 at Re 100.
GHIA_Y = [0.0547, 0.1719, 0.4531, 0.5, 0.6172, 0.8516, 0.9531]
GHIA_U = [-0.03717, -0.10150, -0.21090, -0.20581, -0.13641, 0.23151, 0.68717]


class Programs:
    def __init__(self, build: Path, launcher: str, scratch: Path) -> None:
        self.build, self.launcher, self.scratch = build, launcher, scratch

    def run(self, name: str, *arguments: str) -> str:
        command = ["timeout", "1200", self.launcher, "-n", "2", str(self.build / "bin" / name)]
        # Without this, an OpenMP Kokkos prints a warning among the results.
        environment = {"OMP_PROC_BIND": "false", **os.environ}
        return subprocess.check_output([*command, *arguments], text=True, env=environment)

    def flow(self, config: str, *changes: str, app: str = "flow") -> Path:
        """Returns the output directory."""
        words = [f"--set={change}" for change in (*changes, f"output.directory={self.scratch}")]
        self.run(f"halocart-{app}", str(SOURCE / "configs" / config), "--overwrite", *words)
        return self.scratch


def rows_of(path: Path) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def last_u(output: Path) -> tuple[Array, Array, Array]:
    """The first plane of u, with its x and y."""
    with h5py.File(max(output.glob("checkpoint_*.h5"))) as file:
        y = file["grid/y"][:]
        return file["fields/u"][0], file["grid/x"][:-1], (y[1:] + y[:-1]) / 2


def plot_errors(axes: Axes, title: str, cells: list[int], errors: list[float]) -> None:
    orders = np.log2(np.divide(errors[:-1], errors[1:]))
    print(title, "errors", *(f"{e:.2e}" for e in errors), "orders", *(f"{o:.2f}" for o in orders))
    axes.loglog(cells, errors, "o", label="halocart")
    axes.loglog(cells, [errors[-1] * (cells[-1] / n) ** 2 for n in cells], label="second order")
    axes.set(title=title, xlabel="cells along an axis", ylabel="largest error")
    axes.set_xticks(cells, cells)
    axes.set_xticks([], minor=True)


def poisson(programs: Programs, left: Axes, right: Axes) -> None:
    printed = programs.run("example-poisson", "256")
    print(printed, end="")
    table = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1)
    cells = [int(n) for n in table[:, 0]]
    left.plot([str(n) for n in cells], table[:, 1], "o", label="halocart")
    left.set(title="Iterations to 1e-10", xlabel="cells along an axis", ylim=(0, 14))
    plot_errors(right, "Poisson", cells, list(table[:, 3]))


def vortex(programs: Programs, left: Axes, right: Axes) -> None:
    viscosity, end = 0.1, 4
    cells, errors = [16, 32, 64, 128], []
    for n in cells:
        output = programs.flow(
            "taylor_green.toml",
            f"grid.cells=[{n},{n},1]",
            f"time.end={end}",
            f"flow.viscosity={viscosity}",
            'flow.initial={u="1 + sin(x)*cos(y)", v="-cos(x)*sin(y)"}',
        )
        u, x, y = last_u(output)
        exact = 1 + np.outer(np.cos(y), np.sin(x - end)) * np.exp(-2 * viscosity * end)
        errors.append(float(abs(u - exact).max()))
    history = rows_of(output / "history.csv")
    time, few = history[:, 1], slice(None, None, len(history) // 12)
    left.plot(time[few], history[few, 2] - 0.5, "o", label=f"halocart, {cells[-1]}² cells")
    left.plot(time, np.exp(-4 * viscosity * time) / 4, label="exact")
    left.set(title="Energy of the vortex", xlabel="t")
    plot_errors(right, "Taylor-Green vortex", cells, errors)


def turbulence(programs: Programs, left: Axes, right: Axes) -> None:
    """The vortex is symmetric, so an eighth of its box between slip walls stands for all."""
    eighth = [
        f"grid.upper={[np.pi] * 3}",
        "grid.periodic=[false,false,false]",
        "boundary.all.slip=true",
    ]
    quiet = [
        "time.end=10",
        "output={history_every=1, checkpoint_every=0}",
        "probes={}",
        "flow.tolerance=1e-6",
    ]
    for cells in (32, 48, 64, 96, 128):
        output = programs.flow("taylor_green.toml", f"grid.cells={[cells] * 3}", *eighth, *quiet)
        _, time, energy, dissipation = rows_of(output / "history.csv").T[:4]
        peak = dissipation.argmax()
        print(f"Re 1600, {2 * cells}^3: energy {energy[-1]:.5f} at the end;", end=" ")
        print(f"dissipation {dissipation[peak]:.5f} at t = {time[peak]:.2f}", flush=True)
        left.plot(time, energy, label=f"{2 * cells}³")
        right.plot(time, dissipation, label=f"{2 * cells}³")
    left.plot(10, 0.07448, "k*", label="spectral")
    right.plot(8.98, 0.01285, "k*", label="spectral")
    left.set(title="Taylor-Green vortex at Re 1600", xlabel="time", ylabel="kinetic energy")
    right.set(xlabel="time", ylabel="dissipation")


def channel(programs: Programs, left: Axes, right: Axes) -> None:
    cells, errors = [8, 16, 32, 64], []
    for n in cells:
        changes = [f"grid.cells=[1,{n},1]", "flow.initial.v=0", "time.end=300"]
        u, _, y = last_u(programs.flow("channel.toml", *changes, "output.checkpoint_every=1e9"))
        errors.append(float(abs(u[:, 0] - (1 - y**2)).max()))
        if n == 16:
            left.plot(y, u[:, 0], "o", label="halocart, 16 stretched cells")
    left.plot(y, 1 - y**2, label="exact")
    left.set(title="Velocity across the channel", xlabel="y")
    plot_errors(right, "Poiseuille flow", cells, errors)


def cavity(programs: Programs, left: Axes, right: Axes) -> None:
    line = "probes.lines=[{from=[0.5,0,0.5], to=[0.5,1,0.5], count=101}]"
    output = programs.flow("cavity.toml", line)
    u = rows_of(output / "probes.csv")[-1, 2::4]
    history = rows_of(output / "history.csv")
    print(f"Cavity: off by {abs(u[:7] - GHIA_U).max():.4f}, divergence {history[:, 4].max():.1e}")
    left.plot(np.linspace(0, 1, 101), u[7:], label="halocart, 64² cells")
    left.plot(GHIA_Y, GHIA_U, "o", label="Ghia, Ghia and Shin")
    left.set(title="Cavity: u on the line x = 0.5", xlabel="y")
    right.semilogy(history[1:, 1], history[1:, 4], label="halocart")
    right.set(title="Largest divergence", xlabel="t", ylim=(1e-12, 1e-6))


def shocks(programs: Programs, left: Axes, right: Axes) -> None:
    with h5py.File(max(programs.flow("sod.toml", app="euler").glob("snapshot_*.h5"))) as file:
        density, x = file["fields/q"][0, 0, :, 0], file["coordinates/cell/x"][:]
    print(f"Sod: mean error {abs(density - sod_density(x, 0.2)).mean():.2e}")
    left.plot(x[::4], density[::4], ".", label="halocart, every fourth of 400 cells")
    left.plot(x, sod_density(x, 0.2), label="exact")
    left.set(title="Sod's tube: density at t = 0.2", xlabel="x")

    output = programs.flow("sedov.toml", app="euler")
    radii = {}
    for path in sorted(output.glob("snapshot_*.h5"))[1:]:
        with h5py.File(path) as file:
            time = file.attrs["time"]
            radii[time], half = blast_radii(file["fields/q"][..., 0], 1.2)
        law = sedov_radius(time)
        print(f"Sedov at {time}: peak {radii[time] / law - 1:+.1%}, half {half / law - 1:+.1%}")
    totals = rows_of(output / "history.csv")[:, 2:4]
    print("Sedov: mass and energy change by", abs(totals / totals[0] - 1).max(axis=0))
    times = np.linspace(0, 1, 200)
    right.plot(list(radii), list(radii.values()), "o", label="halocart, 48³ cells")
    right.plot(times, [sedov_radius(time) for time in times], label="Sedov's law")
    right.set(title="Radius of the blast", xlabel="t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--launcher", default="mpiexec")
    parser.add_argument("--plots", type=Path, default=SOURCE / "docs/validation")
    cases = {case.__name__: case for case in (poisson, vortex, turbulence, channel, cavity, shocks)}
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options = parser.parse_args()
    options.plots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(options.build, options.launcher, Path(scratch))
        for case in (cases[name] for name in options.only):
            figure, pair = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
            case(programs, *pair)
            for axes in pair:
                axes.legend()
            figure.savefig(options.plots / f"{case.__name__}.png", dpi=80)


if __name__ == "__main__":
    main()
