import h5py
import numpy as np
import pytest
from launch import (
    SOURCE,
    App,
    expect_refused,
    files_in,
    last_state,
    optimised_only,
    refusal,
    rows_of,
)
from traces import relative_error, ricker

UNIFORM = """
[grid]
cells = [96, 96, 96]
upper = [960, 960, 960]
periodic = [true, true, true]
[time]
steps = 340
dt = 0.001
[wave]
speed = 2500
sources = [{ position = [480, 480, 480], frequency = 10.0, delay = 0.15, amplitude = 1.0 }]
[probes]
points = [[630, 480, 480], [600, 640, 480]]
"""

LAYERED = """
[grid]
cells = [20, 12, 16]
upper = [200, 120, 160]
[time]
steps = 40
dt = 0.001
[wave]
speed = "z < 80 ? 2000 : 3000 + x"
absorbing_cells = { all = 3, z_lower = 0 }
check_accuracy = false
sources = [
  { position = [100, 60, 80], frequency = 50, delay = 0.01 },
  { position = [33, 57, 21], frequency = 40, delay = 0.02, amplitude = -2 },
]
[boundary]
z_lower = { dirichlet = 0 }
[probes]
lines = [{ name = "r", from = [0, 60, 10], to = [200, 60, 10], count = 5 }]
"""


@optimised_only
def test_traces_match_the_greens_function_on_any_ranks_and_across_a_restart(tmp_path):
    wave = App("wave", tmp_path, UNIFORM)
    one = wave.run() / "probes.csv"
    rows = rows_of(one)
    for column, distance in ((2, 150), (3, 200)):
        exact = ricker(rows[:, 1] - distance / 2500, 10, 0.15) / (4 * np.pi * distance)
        assert relative_error(rows[:, column], exact) < 0.003

    wave.run("grid.ranks=[2,2,2]", "time.steps=200", ranks=8, output="eight")
    assert [line.split()[-2] for line in wave.printed.splitlines() if "480)" in line] == ["4", "2"]
    restarted = wave.run("--restart", ranks=3, output="eight") / "probes.csv"
    assert restarted.read_bytes() == one.read_bytes()


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_layered_run_has_the_same_bytes_on_any_ranks_and_across_a_restart(tmp_path, precision):
    wave = App("wave", tmp_path, LAYERED)
    common = [f"wave.precision={precision}", "output.keep=1"]
    one = wave.run(*common)
    assert np.all(np.abs(rows_of(one / "probes.csv")[:, 3:6]).max(axis=0) > 1e-5)
    wave.run(*common, "grid.ranks=[2,2,2]", "time.steps=15", ranks=8, output="many")
    assert files_in(wave.run(*common, "--restart", ranks=3, output="many")) == files_in(one)
    with h5py.File(one / "checkpoint_000000040.h5") as file:
        assert file["fields/pressure"].dtype == precision


@pytest.mark.parametrize("precision", ["single", "double"])
def test_no_subnormal_number_lies_ahead_of_a_front_of_any_strength(tmp_path, precision):
    wave = App("wave", tmp_path, UNIFORM)
    line = ["grid.cells=[1000, 1, 1]", "grid.upper=[10000, 960, 960]", "time.steps=120"]
    fields = []
    for power in (0, -30):
        source = f"{{ position = [480, 480, 480], frequency = 10, amplitude = {2.0**power!r} }}"
        changes = [*line, f"wave.precision={precision}", f"wave.sources=[{source}]"]
        fields.append(last_state(wave.run(*changes, output=f"out{power}"), "pressure")[0])
    strong, weak = fields
    sizes = np.abs(strong[strong != 0])
    assert sizes.min() > 1000 * np.finfo(strong.dtype).tiny
    assert sizes.min() < 1e-14 * sizes.max()
    assert np.abs(weak * 2.0**30 - strong).max() < 1e-5 * sizes.max()


def test_a_speed_from_a_file_equals_its_formula(tmp_path):
    wave = App("wave", tmp_path, LAYERED)
    z, _, x = np.meshgrid(*[10 * np.arange(n) + 5 for n in (16, 12, 20)], indexing="ij")
    with h5py.File(tmp_path / "model.h5", "w") as file:
        file.create_dataset(
            "earth/vp", data=np.where(z < 80, 2000, 3000 + x), dtype="f4", compression="gzip"
        )
        file["turned"] = np.ones((20, 12, 16))
    model = "wave.speed={file='model.h5', dataset='%s'}"
    read, computed = wave.run(model % "earth/vp", ranks=4, output="file"), wave.run()
    assert (read / "probes.csv").read_bytes() == (computed / "probes.csv").read_bytes()
    assert (
        last_state(read, "pressure")[0].tobytes() == last_state(computed, "pressure")[0].tobytes()
    )
    assert "needs (16, 12, 20), with z first" in refusal(wave.attempt(model % "turned", ranks=2), 2)


def test_absorbing_cells_swallow_a_pulse_that_bare_walls_keep(tmp_path):
    wave = App("wave", tmp_path, UNIFORM)
    line = [
        "grid.cells=[200,1,1]",
        "grid.upper=[2000,10,10]",
        "grid.periodic=[false,true,true]",
        "time.steps=1000",
    ]
    line += ["wave.sources=[{position=[1000,0,0], frequency=15}]", "probes.points=[]"]
    left = []
    for cells in (0, 40):
        history = rows_of(
            wave.run(*line, f"wave.absorbing_cells={cells}", output=f"out{cells}") / "history.csv"
        )
        left.append(history[-1, 4] / history[2, 4])
    assert left[0] > 0.9 and left[1] < 0.05


MISTAKES = {
    "time.dt=0.002": "unstable",
    "wave.speed=1000 - 10*z": "wave.speed must be above 0",
    "wave.sources=[{position=[0,0,-1], frequency=1}]": "wave.sources[0].position is outside",
    "wave.sources=[{position=[0,0,0], frequency=1, dealy=0}]": "takes amplitude, delay,",
    "wave.absorbing_cells=6": "fills all 12 cells",
    "grid.x=200*s^2": "even spacing",
}


def test_a_wrong_config(tmp_path):
    expect_refused(App("wave", tmp_path, LAYERED), MISTAKES)


def test_a_restart_keeps_the_step(tmp_path):
    wave = App("wave", tmp_path, LAYERED)
    wave.run("time.steps=2")
    wave.config.write_text(LAYERED.replace("dt = 0.001", ""))
    assert rows_of(wave.run("--restart", "time.steps=4") / "probes.csv")[-1, 1] == 0.004
    assert "cannot change its step" in refusal(wave.attempt("--restart", "time.dt=0.0005"), 2)


def test_the_shipped_config_runs(tmp_path):
    wave = App("wave", tmp_path, (SOURCE / "configs/wave.toml").read_text())
    assert rows_of(wave.run("time.steps=1", ranks=2) / "probes.csv").shape == (2, 98)
