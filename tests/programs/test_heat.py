import csv

import h5py
import numpy as np
import pytest
from launch import SOURCE, App, files_in, last_state, optimised_only, rows_of

CONFIG = """
[grid]
cells = [37, 23, 19]
upper = [2, 1, 1]
periodic = [true, false, false]
[time]
steps = 20
[heat]
diffusivity = 0.7
initial = "sin(pi*x) * y + exp(-20 * (z - 0.4)^2)"
[boundary]
all = { dirichlet = "y * cos(pi*x) + 100 * t" }
z_upper = { neumann = 0.5 }
[probes]
points = [[0, 0.5217391304347826, 0.5263157894736842], [1.027027027027027, 0.3, 1], [0.3, 0, 0.77]]
[output]
history_every = 4
checkpoint_every = 10
"""


@pytest.fixture
def heat(tmp_path):
    return App("heat", tmp_path, CONFIG)


@pytest.fixture
def sine(tmp_path):
    return App("heat", tmp_path, (SOURCE / "configs/heat.toml").read_text())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    files = files_in(App("heat", tmp_path_factory.mktemp("clean"), CONFIG).run())
    assert sorted(files) == [
        "checkpoint_000000010.h5",
        "checkpoint_000000020.h5",
        "history.csv",
        "probes.csv",
    ]
    return files


@pytest.mark.parametrize(
    "ranks, split, threads",
    [
        (1, "[0,0,0]", 2),
        (2, "[0,0,0]", 2),
        (3, "[0,0,0]", 1),
        (8, "[2,2,2]", 1),
        (12, "[3,2,2]", 2),
    ],
)
def test_every_file_has_the_same_bytes_on_any_ranks_and_threads(heat, clean, ranks, split, threads):
    assert files_in(heat.run(f"grid.ranks={split}", ranks=ranks, threads=threads)) == clean


def test_a_run_extended_on_other_rank_counts_ends_as_a_clean_one(heat, clean):
    heat.run("time.steps=7", "--restart", ranks=2)
    assert "starting from step 0" in heat.printed
    heat.run("--restart", ranks=3)
    assert "checkpoint_000000007.h5 at step 7" in heat.printed
    assert files_in(heat.run("--restart")) == clean
    assert "\n0 steps in" in heat.printed


def test_a_restart_drops_later_rows_and_half_written_files(heat, clean):
    out = heat.run()
    (out / "checkpoint_000000020.h5").rename(out / "checkpoint_000000018.h5.partial")
    log = clean["probes.csv"]
    (out / "probes.csv").write_bytes(log[: log.index(b"\n17,") + 2])
    assert files_in(heat.run("--restart", ranks=2)) == clean


def test_a_restart_passes_over_a_damaged_checkpoint_and_keeps_it(heat, clean):
    damaged = clean["checkpoint_000000020.h5"][:-100]
    (heat.run() / "checkpoint_000000020.h5").write_bytes(damaged)
    files = files_in(heat.run("--restart", ranks=2))
    assert "Passing over a checkpoint: 'out/checkpoint_000000020.h5' is damaged" in heat.printed
    assert files == clean | {"checkpoint_000000020.h5.aside": damaged}


def test_a_named_checkpoint_starts_a_run_elsewhere(heat, clean):
    first = heat.run() / "checkpoint_000000010.h5"
    out = heat.run("--restart", first, output="other place")
    assert (out / "checkpoint_000000020.h5").read_bytes() == clean["checkpoint_000000020.h5"]
    assert list(rows_of(out / "probes.csv")[:, 0]) == list(range(10, 21))


def test_a_checkpoint_of_another_run_sets_this_ones_output_aside(heat, clean):
    other = heat.run("heat.initial=100", output="0.50") / "checkpoint_000000010.h5"
    heat.run()
    files = files_in(heat.run("--restart", other, "--allow-changes"))
    assert {name: files[f"{name}.aside"] for name in clean} == clean
    assert files["probes.csv"].splitlines()[1].startswith(b"10,")
    with h5py.File(other) as given, h5py.File(heat.directory / "out" / other.name) as copy:
        assert np.array_equal(given["fields/temperature"], copy["fields/temperature"])
    out = heat.run("--restart", other, "--allow-changes", "--overwrite")
    assert rows_of(out / "probes.csv")[0, 0] == 10


def test_a_copy_of_the_runs_own_checkpoint_continues_it(heat, clean):
    heat.run("time.steps=10")
    (heat.directory / "copy.h5").write_bytes(clean["checkpoint_000000010.h5"])
    assert files_in(heat.run("--restart", "copy.h5")) == clean


def test_a_restart_without_a_checkpoint_keeps_a_run_that_came_further(heat, clean):
    heat.run("output.checkpoint_every=0")
    out = heat.run("--restart", "heat.diffusivity=0.1")
    assert (out / "probes.csv.aside").read_bytes() == clean["probes.csv"]


def test_a_restart_keeps_the_rows_after_a_line_that_the_user_added(heat, clean):
    def with_note(log):
        return log.replace(b"\n3,", b"\n\n# odd\n3,")

    log = heat.run("time.steps=10") / "probes.csv"
    log.write_bytes(with_note(log.read_bytes()))
    heat.run("--restart")
    assert log.read_bytes() == with_note(clean["probes.csv"])


def test_a_restart_that_takes_no_step_deletes_no_checkpoints(heat):
    before = files_in(heat.run("output.checkpoint_every=4", "output.keep=0"))
    assert files_in(heat.run("--restart")) == before


def test_overwrite_removes_only_the_files_of_the_run(heat):
    (heat.run() / "notes.txt").write_text("mine")
    out = heat.run("--overwrite", "time.steps=5", "output.checkpoint_every=1", "output.keep=1")
    assert sorted(files_in(out)) == [
        "checkpoint_000000005.h5",
        "history.csv",
        "notes.txt",
        "probes.csv",
    ]
    assert list(rows_of(out / "history.csv")[:, 0]) == [0, 4, 5]
    assert "\r" not in heat.printed and "\x1b" not in heat.printed
    assert "step 5/5" in heat.printed and "cell updates per second" in heat.printed


@optimised_only
@pytest.mark.parametrize("axes", [[], ["grid.y=(s + s^2) / 2"]])
def test_time_tiling_changes_no_byte(heat, axes):
    changes = ["grid.cells=[200,160,150]", "probes.every=10", "output.history_every=10", *axes]
    changes += ["boundary.all={dirichlet='y * cos(pi*x)'}", "heat.initial=x * y - z"]
    plain = files_in(heat.run(*changes, "time.tiling=false", output="plain", threads=2))
    assert files_in(heat.run(*changes, ranks=2)) == plain


def test_a_sine_mode_decays_by_the_factor_of_the_scheme(sine):
    cells, dt, steps = np.array([12, 16, 10]), 5e-4, 100
    out = sine.run("grid.cells=[12,16,10]", f"time.dt={dt}", f"time.steps={steps}", ranks=2)
    values, time, centres = last_state(out, "temperature")
    factor = 1 - 4 * dt * np.sum(cells**2 * np.sin(np.pi / (2 * cells)) ** 2)
    expected = factor**steps * np.prod(np.sin(np.pi * np.array(centres)), axis=0)
    assert time == steps * dt
    np.testing.assert_allclose(values, expected, rtol=1e-12)
    history = rows_of(out / "history.csv")[-1, 2:]
    np.testing.assert_allclose(history, [expected.min(), expected.max(), expected.mean()], 1e-12)


@pytest.mark.parametrize("axes", [[], ["grid.x=s + 0.05*sin(2*pi*s)", "grid.z=(s + s^2/2) / 1.5"]])
def test_the_error_falls_at_second_order(sine, axes):
    errors = []
    for n in (12, 24):
        out = sine.run(f"grid.cells=[{n},{n},{n}]", "time.end=0.02", *axes, output=f"out{n}")
        values, time, centres = last_state(out, "temperature")
        assert time == 0.02
        exact = np.exp(-3 * np.pi**2 * time) * np.prod(np.sin(np.pi * np.array(centres)), axis=0)
        errors.append(np.sqrt(np.mean((values - exact) ** 2)))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.1)


def test_heat_flows_in_at_the_rate_of_a_neumann_wall_on_a_stretched_axis(heat):
    walls = ["boundary.all={neumann=0}", "boundary.z_upper.neumann=2000*t"]
    out = heat.run(
        *walls, "grid.cells=[1,3,4]", "grid.z=[0,0.1,0.3,0.6,1]", "time.dt=1e-3", ranks=2
    )
    mean = rows_of(out / "history.csv")[:, 4]
    assert mean[-1] - mean[0] == pytest.approx(sum(0.7 * 2000 * n * 1e-6 for n in range(20)), 1e-12)


@pytest.mark.parametrize("cells", ["[8,8,8]", "[8,1,1]"])
def test_the_default_step_makes_no_new_extremum(sine, cells):
    spike = "heat.initial=100 * (x < 0.1 && y + z < 1.01 && y == z)"
    out = sine.run(f"grid.cells={cells}", spike, "time.steps=20", "output.history_every=1")
    _, _, lowest, highest, _ = rows_of(out / "history.csv").T
    assert highest[0] == 100 and lowest.min() >= 0 and np.all(np.diff(highest) <= 0)


@pytest.mark.parametrize("start", [0, 0.0031])
def test_a_pulse_at_a_wall_that_is_shorter_than_the_step_brings_its_heat(heat, start):
    walls = f"boundary={{x_lower={{neumann='t >= {start} && t < {start} + 2e-4 ? 1000 : 0'}}}}"
    grid = "grid={cells=[10,1,1], periodic=[false,true,true]}"
    mean = rows_of(heat.run(grid, walls, "heat.initial=0", "probes={}") / "history.csv")[-1, 4]
    assert mean == pytest.approx(0.7 * 1000 * 2e-4, rel=0.01)


def test_the_summary_has_the_digits_of_a_map_and_a_hint_for_a_flat_grid(heat):
    grid = "grid={cells=[4,4,1], lower=[612000,5812000,0], upper=[613000,5813000,1]}"
    heat.run(grid, "probes.points=[[612352.1,5812352.3,0.5]]", "boundary={}")
    assert "(612352.1, 5812352.3, 0.5)" in heat.printed
    assert "the z axis has one cell between two walls" in heat.printed


def test_a_config_as_windows_saves_it_gives_the_same_run(heat, clean):
    typed = CONFIG.replace("steps = 20", "steps = 2e1").replace("[2, 1, 1]", "[2.0, 1.0, 1.0]")
    heat.config.write_bytes(b"\xef\xbb\xbf" + typed.replace("\n", "\r\n").encode())
    assert files_in(heat.run()) == clean


def test_probes_from_a_file_keep_their_names_in_both_formats(heat):
    names = ['a, "b"', "=1+1", "p2", "é;=1+1"]
    (heat.directory / "my points.csv").write_text(
        'Z;name;X;Y\n0,5;"a, ""b""";1;0\n1;=1+1;0;1\n0;;2;0\n0;"é;=1+1";0;0\n'
    )
    probes = ["probes.file=my points.csv", "probes.interpolation=cubic", "probes.every=3"]
    log = heat.run(*probes) / "probes.csv"
    assert '"temperature:é;=1+1"' in log.read_text()
    with log.open() as file:
        assert next(csv.reader(file)) == ["step", "time", *[f"temperature:{n}" for n in names]]

    probes.append("probes.format=hdf5")
    out = heat.run(*probes, ranks=2, output="hdf5")
    (out / "checkpoint_000000020.h5").unlink()
    heat.run(*probes, "--restart", output="hdf5")
    with h5py.File(out / "probes.h5") as file:
        assert [name.decode() for name in file["names"]] == names
        assert list(file["points"][0]) == [1, 0, 0.5]
        rows = np.column_stack([file["step"], file["time"], file["fields/temperature"]])
    assert rows.tobytes() == rows_of(log).tobytes()
    assert list(rows[:, 0]) == list(range(0, 21, 3))


def test_a_robin_wall_gives_the_steady_profile_of_newtons_law(tmp_path):
    rod = """
    grid = { cells = [4, 1, 1], upper = [2, 1, 1], periodic = [false, true, true] }
    time.end = 60
    heat = { diffusivity = 1, initial = 0 }
    boundary = { x_lower.dirichlet = 110, x_upper.robin = { a = 2, b = 0.5, g = 40 } }
    probes.points = [[2, 0, 0]]
    """
    output = App("heat", tmp_path, rod).run()
    temperature, _, (_, _, x) = last_state(output, "temperature")
    assert temperature == pytest.approx(110 - 40 * x, rel=1e-12)
    assert rows_of(output / "probes.csv")[-1, 2] == pytest.approx(30, rel=1e-12)


def test_random_in_a_formula_is_new_at_each_point_and_call_and_alike_on_any_split(tmp_path):
    app = App("heat", tmp_path, "grid.cells = [16, 16, 16]\ntime.steps = 0\nheat.diffusivity = 1")

    def values(formula, ranks=1):
        return last_state(
            app.run(f"heat.initial={formula}", "--overwrite", ranks=ranks), "temperature"
        )[0]

    normal = "sqrt(-2 * ln(1 - random())) * cos(2 * pi * random( ))"
    drawn = values(normal)
    assert np.array_equal(drawn, values(normal, ranks=6))
    assert [drawn.mean(), drawn.std()] == pytest.approx([0, 1], abs=0.05)
    assert abs(np.corrcoef(values("random()").ravel(), values("random(1)").ravel())[0, 1]) < 0.05
