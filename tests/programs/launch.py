"""Runs the built programs, in the environment that ctest sets up."""

import contextlib
import os
import re
import runpy
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HALOCART_BUILD"])


def built_with(option):
    return f"{option}:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


optimised_only = pytest.mark.skipif(
    built_with("HALOCART_SANITIZE"), reason="the sanitizers make it too slow"
)
GPU_BUILD = "HALOCART_GPU_BUILD" in os.environ
cpu_only = pytest.mark.skipif(GPU_BUILD, reason="the fields are on a device")
is_sound = runpy.run_path(SOURCE / "examples/verify_checkpoint.py")["is_sound"]


def command_for(ranks, program, *arguments, limit=240):
    launcher = [os.environ["HALOCART_MPIEXEC"], "-n", str(ranks)]
    return ["timeout", "-k", "5", str(limit), *launcher, BUILD / program, *arguments]


def options_for(cwd, threads=1):
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    return {"cwd": cwd, "env": environment, "stdin": subprocess.DEVNULL, "text": True}


def launch(cwd, ranks, program, *arguments, threads=1, limit=240):
    command = command_for(ranks, program, *arguments, limit=limit)
    return subprocess.run(command, capture_output=True, **options_for(cwd, threads))


def tool(cwd, *arguments, ranks=1):
    return launch(cwd, ranks, "bin/halocart", *map(str, arguments), limit=60)


def descendants(pid):
    """The ids of the processes below one, each with its program's name."""
    found = {}
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found[child] = Path(f"/proc/{child}/comm").read_text().strip()
                found |= descendants(child)
    return found


def kill(job):
    while job.poll() is None:
        for pid, name in descendants(job.pid).items():
            if name.startswith(("halocart", "clock-app")):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.TimeoutExpired):
            job.wait(0.05)


def wait_for_start(job):
    """Until the app has prepared its directory. Kokkos may print warnings before that."""
    assert any(" cells on " in line for line in iter(job.stdout.readline, ""))


def wait_until(condition, job):
    while not condition():
        assert job.poll() is None, job.stdout.read()
        time.sleep(0.001)


class App:
    """An app with a config, in a scratch directory."""

    def __init__(self, name, directory, config):
        self.name = name
        self.program = f"bin/halocart-{name}"
        self.directory = directory
        self.config = directory / "run.toml"
        self.config.write_text(config)

    def words(self, *arguments, output="out"):
        """An argument with = in it is a change to the config."""
        words = [self.program, self.config]
        for argument in (f"output.directory={output}", *map(str, arguments)):
            words += ["--set", argument] if "=" in argument else [argument]
        return words

    def attempt(self, *arguments, ranks=1, output="out", **options):
        return launch(self.directory, ranks, *self.words(*arguments, output=output), **options)

    def start(self, *arguments, ranks=1):
        command = command_for(ranks, *self.words(*arguments), limit=60)
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, **output, **options_for(self.directory))

    def run(self, *arguments, ranks=1, output="out", **options):
        """Returns the output directory."""
        result = self.attempt(*arguments, ranks=ranks, output=output, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        assert f" cells on {ranks} rank" in result.stdout
        self.printed = result.stdout
        return self.directory / output


SMALL_RUNS = {
    "heat": ["heat"],
    "wave": [
        "wave",
        "wave.absorbing_cells=2",
        "wave.precision=double",
        "wave.check_accuracy=false",
    ],
    "flow": ["cavity", "grid.cells=[9,8,4]", "flow.initial.w=x*y", "flow.tolerance=1e-4"],
}


def small_app(name, directory):
    """An app with a shipped config, and changes that make its run short and use all its output."""
    config, *own_changes = SMALL_RUNS[name]
    changes = ["grid.cells=[21,12,11]", "time.steps=9", "output.snapshot_every=4", "output.keep=1"]
    changes += ["output.snapshot_precision=single", "output.snapshot_stride=[2,1,3]", *own_changes]
    return App(name, directory, (SOURCE / f"configs/{config}.toml").read_text()), changes


def attempt_each(app, command_lines, ranks=3):
    """Like `app.attempt` for each `app.words(...)` given, but all in one job. Fails unless every
    rank returns the same status. Only standard error is kept."""
    program = f"tests/{app.name}-in-turn"
    arguments = [word for _, *words in command_lines for word in (*words, "then")]
    job = launch(app.directory, ranks, program, *arguments)
    ends = re.findall(r"(.*?)^status (\d+)$", job.stderr, re.DOTALL | re.MULTILINE)
    assert job.returncode == 0 and len(ends) == len(command_lines), job.stderr
    return [subprocess.CompletedProcess([], int(status), "", printed) for printed, status in ends]


def expect_refused(app, cases, *arguments, ranks=3):
    """`cases` maps changes of the config to words that each one's message must have."""
    results = attempt_each(app, [app.words(change, *arguments) for change in cases], ranks)
    for (change, words), result in zip(cases.items(), results, strict=True):
        assert words in refusal(result, 2), change


def files_in(directory):
    """By name. A directory, as a killed write leaves one, gives its own files."""
    return {
        path.name: files_in(path) if path.is_dir() else path.read_bytes()
        for path in directory.iterdir()
    }


def rows_of(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def last_state(directory, field):
    """The values, the time, and the coordinates z, y, x of the cell centres."""
    with h5py.File(max(directory.glob("checkpoint_*.h5"))) as file:
        faces = [file["grid"][axis][:] for axis in "zyx"]
        centres = np.meshgrid(*[(f[1:] + f[:-1]) / 2 for f in faces], indexing="ij")
        return file["fields"][field][...], file.attrs["time"], centres


def refusal(result, status):
    """The one message of a run that was refused."""
    errors = [line for line in result.stderr.splitlines() if ": error: " in line]
    assert result.returncode == status and len(errors) == 1, result.stdout + result.stderr
    return errors[0]
