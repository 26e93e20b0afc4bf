"""Runs the built programs, in the environment that ctest sets up."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HALOCART_BUILD"])


optimised_only = pytest.mark.skipif(
    "HALOCART_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text(),
    reason="the sanitizers make it too slow",
)


def launch(cwd, ranks, program, *arguments, threads=1, limit=240):
    command = ["timeout", "-k", "5", str(limit), os.environ["HALOCART_MPIEXEC"], "-n", str(ranks)]
    return subprocess.run(
        [*command, BUILD / program, *arguments],
        cwd=cwd,
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


class App:
    """An app with a config, in a scratch directory."""

    def __init__(self, name, directory, config):
        self.name = name
        self.directory = directory
        self.config = directory / "run.toml"
        self.config.write_text(config)

    def attempt(self, *arguments, ranks=1, output="out", **options):
        """An argument with = in it is a change to the config."""
        words = [self.config]
        for argument in (f"output.directory={output}", *map(str, arguments)):
            words += ["--set", argument] if "=" in argument else [argument]
        return launch(self.directory, ranks, f"bin/halocart-{self.name}", *words, **options)

    def run(self, *arguments, ranks=1, output="out", **options):
        """Returns the output directory."""
        result = self.attempt(*arguments, ranks=ranks, output=output, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        assert f" cells on {ranks} rank" in result.stdout
        self.printed = result.stdout
        return self.directory / output


def files_in(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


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
