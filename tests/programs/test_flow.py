"""The flow app, against exact solutions and published data."""

import h5py
import numpy as np
import pytest
from launch import SOURCE, App, expect_refused, files_in, launch, optimised_only, refusal, rows_of

STIRRED = """
[grid]
cells = [12, 10, 9]
y = "s + 0.1 * sin(2*pi*s)"
z = "s^1.3"
periodic = [true, false, false]
[time]
end = 0.1
[flow]
viscosity = 0.005
force = [0.3, 0, 0]
initial = { u = "sin(2*pi*x) * y", v = "cos(2*pi*x) * z + y", w = "sin(7*y) + cos(2*pi*x)" }
[boundary]
y_upper = { velocity = [1, 0, 0.5] }
z_lower = { slip = true }
[probes]
points = [[0.5, 0.5, 0.5], [0, 0.1, 0.9]]
[output]
history_every = 1
checkpoint_every = 2
keep = 0
"""


def shipped(name, directory):
    return App("flow", directory, (SOURCE / f"configs/{name}.toml").read_text())


def state(output, field):
    """The values, and their coordinates by axis name."""
    with h5py.File(max(output.glob("checkpoint_*.h5"))) as file:
        values = file["fields"][field][...]
        lines = []
        for axis, normal, count in zip("zyx", "wvu", values.shape, strict=True):
            faces = file["grid"][axis][:]
            lines.append(faces[:count] if field == normal else (faces[1:] + faces[:-1]) / 2)
        return values, dict(zip("zyx", np.meshgrid(*lines, indexing="ij"), strict=True))


@pytest.mark.parametrize("a, b, u, v", ["xyuv", "yzvw", "zxwu"])
def test_a_drifting_vortex_decays_as_the_exact_one_at_second_order(tmp_path, a, b, u, v):
    flow = shipped("taylor_green", tmp_path)
    errors = []
    for n in (16, 32):
        output = flow.run(
            f"grid.cells={[n if axis in (a, b) else 1 for axis in 'xyz']}",
            f'flow.initial={{{u}="1 + sin({a})*cos({b})", {v}="-cos({a})*sin({b})"}}',
            "flow.viscosity=0.1",
            "time.end=0.5",
            output=f"n{n}",
        )
        velocity, at = state(output, u)
        exact_velocity = 1 + np.sin(at[a] - 0.5) * np.cos(at[b]) * np.exp(-0.1)
        pressure, at = state(output, "p")
        exact_pressure = (np.cos(2 * at[a] - 1) + np.cos(2 * at[b])) / 4 * np.exp(-0.2)
        errors.append([abs(velocity - exact_velocity).max(), abs(pressure - exact_pressure).max()])
    assert np.log2(np.divide(*errors)) == pytest.approx([2, 2], abs=0.15)
    _, time, energy, dissipation, divergence = rows_of(output / "history.csv").T
    assert time[-1] == 0.5
    assert energy == pytest.approx(0.5 + np.exp(-0.4 * time) / 4, rel=1e-3)
    assert dissipation == pytest.approx(0.1 * np.exp(-0.4 * time), rel=1e-2)
    assert divergence.max() < 1e-9


def test_a_stretched_channel_reaches_its_parabola_at_second_order(tmp_path):
    flow = shipped("channel", tmp_path)
    errors = []
    for n in (6, 12):
        changes = [f"grid.cells=[1,{n},1]", "flow.initial={u='1 - y^2'}", "time.end=200"]
        u, at = state(flow.run(*changes, output=f"n{n}"), "u")
        errors.append(abs(u - (1 - at["y"] ** 2)).max())
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.2)


def test_a_uniform_stream_may_cross_the_walls(tmp_path):
    changes = ["boundary={all={velocity=[1,0.5,0]}}", "grid.cells=[7,6,1]", "time.steps=3"]
    output = shipped("cavity", tmp_path).run(*changes, "flow.viscosity=0.1", ranks=2)
    assert state(output, "u")[0] == pytest.approx(1, abs=1e-8)
    assert rows_of(output / "history.csv")[-1, 2] == pytest.approx(0.625)


def test_without_viscosity_only_the_time_step_loses_energy(tmp_path):
    flow = App("flow", tmp_path, STIRRED)
    losses = []
    for dt in (0.01, 0.005):
        changes = ["flow.viscosity=0", "flow.force=[0,0,0]", "boundary={all={slip=true}}"]
        energy = rows_of(flow.run(*changes, f"time.dt={dt}", output=str(dt)) / "history.csv")[:, 2]
        losses.append(1 - energy[-1] / energy[0])
    assert 0 < losses[1] < 1e-5 and np.log2(losses[0] / losses[1]) > 2.7


def test_dissipation_is_the_loss_of_energy_between_walls_at_rest(tmp_path):
    changes = ["flow.force=[0,0,0]", "boundary.y_upper.slip=false", "time.steps=4", "time.dt=1e-4"]
    output = App("flow", tmp_path, STIRRED).run(*changes)
    _, time, energy, dissipation, _ = rows_of(output / "history.csv").T
    assert -np.gradient(energy, time)[1:-1] == pytest.approx(dissipation[1:-1], rel=1e-5)


@pytest.mark.parametrize("step", [[], ["time.dt=0.02"]])
def test_every_file_is_the_same_on_any_ranks_and_across_a_restart(tmp_path, step):
    flow = App("flow", tmp_path, STIRRED)
    alone = files_in(flow.run(*step, output="alone"))
    history = rows_of(tmp_path / "alone/history.csv")
    assert history[-1, 1] == pytest.approx(0.1) and len(history) > 4
    assert (np.ptp(np.diff(history[:-1, 1])) > 1e-5) == (not step)
    assert history[:, 4].max() < 1e-8
    assert files_in(flow.run(*step, ranks=6, output="six")) == alone
    flow.run(*step, "time.steps=2", ranks=4)
    assert files_in(flow.run(*step, "--restart", ranks=2, threads=2)) == alone
    assert files_in(flow.run(*step, "--restart")) == alone


@optimised_only
def test_the_cavity_agrees_with_ghia_ghia_and_shin_on_a_shared_face(tmp_path):
    flow = shipped("cavity", tmp_path)
    output = flow.run(
        "grid.ranks=[2,2,1]", "grid.cells=[48,48,1]", "time.end=11", ranks=4, limit=800
    )
    published = [-0.03717, -0.10150, -0.21090, -0.20581, -0.13641, 0.23151, 0.68717]
    assert rows_of(output / "probes.csv")[-1, 2::4] == pytest.approx(published, abs=0.01)
    owners = [line.split()[4] for line in flow.printed.splitlines() if "(0.5, " in line]
    assert owners == list("2224222")


MISTAKES = {
    "flow.viscosity=-1": "flow.viscosity must be 0 or more",
    "flow.cfl=2": "flow.cfl is unstable",
    "flow.initial.p=1": "unknown key flow.initial.p",
    "time.dt=0.1": "time.dt is 0.1, which is unstable",
    "boundary.y_lower={velocity=[0,1,0]}": "must also leave it",
    "boundary.y_upper={velocity=[0,1,0]}": "must also leave it",
    "boundary={all={velocity=[0,1,0]}}": "cell width / viscosity of 2 or less",
    "boundary.y_lower={velocity=[1,0,0], slip=true}": "must be { velocity = [u, v, w] } or",
    "boundary.y_lower={dirichlet=0}": "unknown key boundary.y_lower.dirichlet",
    "boundary.x_lower={slip=true}": "that axis is periodic",
}


def test_mistakes_are_refused(tmp_path):
    expect_refused(App("flow", tmp_path, STIRRED), MISTAKES)
    assert not (tmp_path / "out").exists()


def test_a_run_that_outgrows_its_fixed_step_stops_with_whole_logs(tmp_path):
    changes = ["flow.force=[300,0,0]", "time.dt=0.02", "time.end=9", "output.checkpoint_every=0"]
    message = refusal(App("flow", tmp_path, STIRRED).attempt(*changes, ranks=2), 1)
    last = int(rows_of(tmp_path / "out/probes.csv")[-1, 0])
    assert f"after step {last} " in message and "time.dt is 0.02, which is unstable" in message
    assert rows_of(tmp_path / "out/history.csv")[:, 2].max() < 100


def test_an_unstable_step_is_refused_at_a_restart_too(tmp_path):
    flow = App("flow", tmp_path, STIRRED)
    before = files_in(flow.run())
    result = flow.attempt("--restart", "--allow-changes", "time.dt=0.5", "time.end=2")
    assert "unstable" in refusal(result, 2)
    assert files_in(tmp_path / "out") == before


def test_a_restart_knows_its_output_though_the_steps_get_shorter(tmp_path):
    flow = App("flow", tmp_path, STIRRED)
    changes = ["flow.force=[40,0,0]", "time.end=0.25", "output.snapshot_every=2"]
    changes += ["flow.tolerance=1e-3", "output.checkpoint_every=3"]
    output = flow.run(*changes)
    whole = files_in(output)
    for path in sorted(output.glob("checkpoint_*"))[1:]:  # as if it had been killed before them
        path.unlink()
    assert files_in(flow.run(*changes, "--restart")) == whole


@optimised_only
def test_the_solvers_iterations_do_not_grow_with_the_grid(tmp_path):
    lines = launch(tmp_path, 2, "bin/example-poisson", "128").stdout.splitlines()
    cells, iterations, residuals, errors = np.loadtxt(lines[-4:], delimiter=",").T
    assert list(cells) == [16, 32, 64, 128] and iterations.max() <= 12 and residuals.max() <= 1e-10
    assert np.log2(errors[-2] / errors[-1]) == pytest.approx(2, abs=0.1)
