"""Each mistake gives one message and a status, soon, and leaves earlier output alone."""

import os
import subprocess

import pytest
from launch import BUILD, SOURCE, App, attempt_each, expect_refused, files_in, refusal

LAST = "out/checkpoint_000000003.h5"


@pytest.fixture(scope="module")
def heat(tmp_path_factory):
    config = (SOURCE / "configs/heat.toml").read_text().replace("64", "5").replace("1000", "3")
    app = App("heat", tmp_path_factory.mktemp("heat"), config)
    app.before = files_in(app.run())
    (app.directory / "points.csv").write_text("x,y,z\n0,0,0\n0,7,0\n")
    return app


def expect_refusal(heat, arguments, ranks, status, words):
    assert words in refusal(heat.attempt(*arguments, ranks=ranks, limit=60), status)
    assert files_in(heat.directory / "out") == heat.before


WRONG_CONFIGS = {
    "heat.difusivity=2": "unknown key heat.difusivity; this table takes diffusivity, initial",
    "probe.every=2": "output, probes, time",
    "heat.steps=2": "there is time.steps",
    "grid.cells=[8,8]": "grid.cells must be three whole numbers",
    "grid.cells=[8,8": "--set grid.cells=[8,8: ",
    "grid.cells=[1e6,1e6,1e6]": "the limit is",
    "grid.x=10*s^2": "grid.x runs from 0 to 10, but grid.upper has 1",
    "heat.initial=0.01*rnd()": "rnd() would give other numbers on another split",
    "output.hints.cb_nodes=0": "'cb_nodes' must be a whole number from 1",
    'probes.lines=[{from=[0,0,0], to=[1,1,1], count=2, name="\\u001b"}]': "a control character",
    "heat.\x1b=1": "heat.\\x1b",
    "grid.periodic=[1,0,0]": "three of true or false",
    "time.steps=2.5": "time.steps must be a whole number, but is 2.5",
    "time.dt=0.1": "unstable; the limit is 0.00666",
    "heat.diffusivity=nan": "must be a finite number",
    "heat.initial=sin(q)": "heat.initial is no formula",
    "heat.initial=0,5": "write 0.5",
    "heat.initial=x=1 ? 1 : 0": "a lone =",
    "heat.initial=0.2 < x <= 0.5": "a chain of comparisons",
    "heat.initial=(x<1)*(y>=0 && z!=2 ? x<y : min(x<1, y==2)) + 1/0": "is infinite",
    "boundary.top={neumann=0}": "this table takes all, x_lower, x_upper",
    "output.keep=0.3": "but is 0.3",
    "output.directory=~/out": "only a shell expands",
    "heat.initial=sqrt(0.8-z)": "heat.initial is not a number at (0.1, 0.1, 0.9)",
    "boundary.z_upper={neumann='1/(z-1)'}": "boundary.z_upper.neumann is infinite",
    "boundary.all=0": "must be { dirichlet",
    "probes.points=[[0.5,0.5,1.5]]": "probe p0 at (0.5, 0.5, 1.5), outside the domain",
    "probes.file=points.csv": "points.csv:3: it has probe p1 at (0, 7, 0)",
    "probes.file=none.csv": "none.csv': No such file",
    "time.wall_limit=1:30": '"HH:MM:SS"',
    "output.snapshot_stride=0": "snapshot_stride must be 1 or more",
    "output.snapshot_slice.w=0": "unknown key output.snapshot_slice.w",
    "output={snapshot_every=1, snapshot_slice={z=2}}": "the slice at z = 2 is outside",
    "output.snapshot_fields=['T']": "has no field 'T', only 'temperature'",
    "output.hints.cb_nodes=[1]": "output.hints.cb_nodes must be text",
    "probes.interpolation=quadratic": 'one of "nearest", "linear", "cubic"',
}


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_wrong_config(heat, ranks):
    cases = WRONG_CONFIGS | {"grid.ranks=[2,2,2]": f"must multiply to {ranks}"}
    expect_refused(heat, cases, "--overwrite", ranks=ranks)
    assert files_in(heat.directory / "out") == heat.before


def test_a_probe_that_is_outside_is_refused_on_eight_ranks_too(heat):
    expect_refusal(
        heat, ["probes.points=[[0.5,0.5,1.5]]", "--overwrite"], 8, 2, "outside the domain"
    )


HINDRANCES = [
    ([], 1, "add --restart to continue it"),
    (["--restart", "none.h5"], 1, "cannot open 'none.h5': No such file"),
    (["--restart", "run.toml"], 1, "no HDF5 file"),
    (["--restart", "grid.cells=[6,5,5]"], 1, "is for another grid"),
    (["--restart", "probes.points=[[0,0,0]]"], 1, "has other columns"),
    (["--restart", "probes.interpolation=nearest"], 1, "with another interpolation"),
    (["--restart", "--overwrite"], 2, "would delete the checkpoints"),
    (["--restart", LAST, "--overwrite"], 1, "is an input of this run"),
    ([f"heat.initial={{file='{LAST}', dataset='x'}}", "--overwrite"], 1, "is an input"),
    (["--force"], 2, "--force"),
    (["output.directory=run.toml/out"], 1, "cannot make the directory"),
]


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_run_that_cannot_start(heat, ranks):
    results = attempt_each(heat, [heat.words(*arguments) for arguments, _, _ in HINDRANCES], ranks)
    for (arguments, status, words), result in zip(HINDRANCES, results, strict=True):
        assert words in refusal(result, status), arguments
    assert files_in(heat.directory / "out") == heat.before


def test_a_rank_count_that_fits_no_split(heat):
    expect_refusal(heat, ["--overwrite"], 7, 2, "cannot be split over 7 ranks")


UNREADABLE = {
    None: "cannot open",
    "[grid]\ncells = [4, 4, 4]\n[time\n": "run.toml:3: ",
    "[grid]\ncell = [4, 4, 4]\n": "grid.cells is missing; if it is misspelt, it is among cell",
    "[grid]\ncells = [4, 4, 4]\n": "time.steps or time.end is missing",
}


def test_a_config_that_cannot_be_read(tmp_path):
    app = App("heat", tmp_path, "")
    command_lines = []
    for n, config in enumerate(UNREADABLE):
        app.config = tmp_path / f"{n}-run.toml"
        if config is not None:
            app.config.write_text(config)
        command_lines.append(app.words())
    for words, result in zip(UNREADABLE.values(), attempt_each(app, command_lines), strict=True):
        assert words in refusal(result, 2)
    assert not (tmp_path / "out").exists()


def test_an_app_with_unfit_names_or_changing_fields(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 1\n")
    app.program = "tests/careless-app"
    app.before = files_in(app.run())
    expect_refusal(app, ["careless.name=dp/dx", "--overwrite"], 2, 2, "use no slash")
    expect_refusal(app, ["careless.name=u", "--overwrite"], 2, 2, "two fields are named 'u'")
    expect_refusal(app, ["careless.name=a\tb", "--overwrite"], 2, 2, "'a\\x09b' has a control")
    expect_refusal(app, ["careless.formula=x+y", "--overwrite"], 2, 2, "called with 1 values")
    result = app.attempt("careless.swaps_handles=true", output="swapped", ranks=2)
    assert "swap_values, not the handles" in refusal(result, 1)
    assert not list(tmp_path.glob("swapped/checkpoint*"))


def test_an_app_whose_step_or_history_differs_between_the_ranks(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 1\n")
    app.program = "tests/careless-app"
    result = app.attempt("careless.local_step=true", ranks=2)
    assert "time_step() differs between the ranks" in refusal(result, 2)
    result = app.attempt("careless.local_report=true", ranks=2)
    assert "report() differs between the ranks" in refusal(result, 1)


@pytest.mark.parametrize("rank", "01")
def test_the_launcher_of_another_mpi_is_noticed(heat, rank):
    # Each MPI ignores the variables of the other family's launcher.
    libraries = subprocess.run(["ldd", BUILD / "bin/halocart-heat"], capture_output=True, text=True)
    names = (
        ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK")
        if "mpich" in libraries.stdout
        else ("PMI_SIZE", "PMI_RANK")
    )
    result = subprocess.run(
        [BUILD / "bin/halocart-heat", heat.config],
        env=os.environ | dict(zip(names, ("4", rank), strict=True)),
        cwd=heat.directory,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "each is alone in its job" in refusal(result, 1)
