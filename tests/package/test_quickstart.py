"""The README's first command, in a fresh clone."""

import re

import pytest
from commands import run


def test_the_quickstart_builds_what_it_runs_and_meets_the_exact_solution(git_url, tmp_path):
    run(tmp_path, "git", "clone", git_url, ".")
    printed = run(tmp_path, "env", "-u", "CMAKE_GENERATOR", "scripts/quickstart.sh")
    assert "on 8 ranks (2 x 2 x 2)" in printed
    rows = re.findall(r"\) (\d) (\S+) (\S+) \S+e-\d+", printed.split("Beside the exact")[1])
    assert [owners for owners, _, _ in rows] == list("1248")
    for _, found, exact in rows:
        assert 0.1 < float(found) == pytest.approx(float(exact), rel=2e-3)
    assert (tmp_path / "out/quickstart/temperature.png").read_bytes().startswith(b"\x89PNG")
    assert {path.name for path in tmp_path.glob("build/bin/*")} == {"halocart", "halocart-heat"}
