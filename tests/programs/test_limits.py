"""Too large an input is refused in little memory, and what is written grows in proportion."""

import os
import re
import subprocess
import sys

import pytest
from launch import BUILD, App, files_in, is_sound, optimised_only, options_for, refusal

CONFIG = """
grid = { cells = [8, 8, 1], periodic = [false, false, true] }
time.steps = 2
heat = { diffusivity = 1, initial = "x * y" }
"""


@pytest.fixture
def heat(tmp_path):
    return App("heat", tmp_path, CONFIG)


def capped(directory, program, *arguments):
    """Runs one rank with 1 GiB for its data."""
    command = ["prlimit", f"--data={2**30}", "timeout", "60", BUILD / program, *arguments]
    return subprocess.run(command, capture_output=True, **options_for(directory))


def line_of(count, name=""):
    return f"{{from=[0,0,0], to=[1,1,1], count={count}, name='{name}'}}"


@optimised_only
@pytest.mark.parametrize(
    "ending, words",
    [
        (lambda: f"probes.lines=[{line_of(10**7)}, {line_of(1)}]", "limit of 10000000 probes"),
        (lambda: f"probes.lines=[{line_of(10**6, 'a' * 10**4)}]", "limit of 255 bytes"),
        (lambda: ("a." * 9999 + "a={b=1,") * 20 + "c=1" + "}" * 20, "limit of 16 parts"),
        (lambda: "".join(f"[t{n}]\n" for n in range(200_000)), "limit of 50000 tables"),
        (lambda: "a=" + "{a=" * 10**5 + "1" + "}" * 10**5, "nested"),
    ],
)
def test_a_config_past_a_limit(heat, ending, words):
    heat.config.write_text(CONFIG + ending())
    assert words in refusal(capped(heat.directory, *heat.words()), 2)


@optimised_only
def test_a_grid_that_no_memory_holds(heat):
    result = capped(heat.directory, *heat.words("grid.cells=[1e8,1000,1000]"))
    assert "grid.cells is 100000000 x 1000 x 1000, which needs more than" in refusal(result, 2)


@optimised_only
@pytest.mark.parametrize(
    "row, count, words",
    [(b"0,0,0\n", 10**7 + 1, "limit of 10000000 probes"), (b",", 2 * 10**8, "limit of 4")],
)
def test_a_point_list_past_a_limit(heat, row, count, words):
    heat.run()
    points = heat.directory / "points.csv"
    points.write_bytes(b"x,y,z\n" + row * count)
    probe = ["bin/halocart", "probe", "out/checkpoint_000000002.h5", "temperature", "--points"]
    for command in (heat.words("probes.file=points.csv"), [*probe, points]):
        assert words in refusal(capped(heat.directory, *command), 2)
    points.unlink()


def bytes_written(heat, *changes):
    """Linux adds the count of a process that has ended to its parent's."""
    script = "import subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    script += "print(open('/proc/self/io').read())"
    program, *words = heat.words(*changes, "--overwrite")
    command = [sys.executable, "-c", script, "timeout", "200", BUILD / program, *words]
    result = subprocess.run(command, capture_output=True, check=True, **options_for(heat.directory))
    return int(re.search(r"wchar: (\d+)", result.stdout)[1])


@optimised_only
@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="the kernel counts no bytes")
@pytest.mark.parametrize(
    "changes, steps",
    [
        (["output.snapshot_every=1"], 100),
        ([f"probes.lines=[{line_of(20)}]", "probes.format=hdf5"], 10_000),
    ],
)
def test_ten_times_the_steps_write_about_ten_times_the_bytes(heat, changes, steps):
    # MPI's start writes some megabytes too.
    none, few, many = (bytes_written(heat, *changes, f"time.steps={n * steps}") for n in (0, 1, 10))
    assert 5 < (many - none) / (few - none) < 14


def test_long_paths_work(heat):
    deep = "/".join(["d" * 100] * 4)
    out = heat.run("output.snapshot_every=1", output=deep, ranks=2)
    assert is_sound(out / "checkpoint_000000002.h5")
    source = f"heat.initial={{file='{deep}/checkpoint_000000002.h5', dataset='fields/temperature'}}"
    heat.run(source, output="next", ranks=2)
    heat.run("output.snapshot_every=1", "time.steps=4", "--restart", output=deep, ranks=2)
    assert files_in(out) == files_in(heat.run("output.snapshot_every=1", "time.steps=4")) | {
        "checkpoint_000000002.h5": (out / "checkpoint_000000002.h5").read_bytes()
    }
