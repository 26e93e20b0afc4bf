"""These tests run on every rank of a job, with any number of ranks."""

import shutil
import tempfile
from pathlib import Path

import pytest

import halocart as hc


@pytest.fixture(scope="session")
def grid():
    return hc.Grid((12, 10, 8), upper=(3, 2, 1), periodic=(True, False, False))


@pytest.fixture
def shared(grid):
    """A directory that all ranks see."""
    made = tempfile.mkdtemp() if grid.rank == 0 else ""
    path = Path(grid._handle.broadcast(made.encode(), 0).decode())
    yield path
    grid.agree(lambda: None)
    if grid.rank == 0:
        shutil.rmtree(path)
