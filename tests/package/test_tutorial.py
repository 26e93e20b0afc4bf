"""Follows docs/library-tutorial.md as a reader would, with nothing but what is on the page."""

import math
import re

import pytest
from commands import SOURCE, run

PAGE = (SOURCE / "docs/library-tutorial.md").read_text()
# The words just before a block name its file, as in "Add this to `ripples.cpp`:".
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
REPORT = re.compile(r"t = (\S+) volume = (\S+) energy = (\S+) probes = (\S+) (\S+)")
# The package is built for Open MPI, which need not be the machine's default.
LAUNCHER = 'mpiexec() { timeout 120 mpiexec.openmpi "$@"; }\n'
BUMP_X, BUMP_Y, BUMP_WIDTH = 0.3, 0.4, 0.05


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def outputs(prefix, folder):
    """Works through the page. Returns each output that it shows, paired with the real one."""
    pairs = []
    printed = None
    for name, language, text in BLOCK.findall(PAGE):
        if language == "sh":
            printed = run(folder, "env", f"PREFIX={prefix}", "bash", "-ec", LAUNCHER + text)
        elif language == "text":
            pairs.append((" ".join(text.split()), printed))
        else:
            assert name, f"the page does not say which file this goes into:\n{text}"
            with (folder / name).open("a") as file:
                file.write(text)
    return pairs


def exact_height(x, y, time):
    """The bump as a series of the basin's standing waves, cos(m pi x) cos(n pi y)."""

    def modes(centre, at):
        for m in range(60):
            k = m * math.pi
            amplitude = BUMP_WIDTH * math.sqrt(math.pi) * math.exp(-((k * BUMP_WIDTH / 2) ** 2))
            yield k, (2 if m else 1) * amplitude * math.cos(k * centre) * math.cos(k * at)

    return sum(
        a * b * math.cos(math.hypot(kx, ky) * time)
        for kx, a in modes(BUMP_X, x)
        for ky, b in modes(BUMP_Y, y)
    )


def test_the_programs_print_what_the_page_shows(outputs):
    assert len(outputs) == 3
    for shown, printed in outputs:
        assert shown in printed  # MPI may add warnings of its own


@pytest.mark.usefixtures("outputs")
def test_the_page_has_all_of_the_examples_files(folder):
    for name in ("CMakeLists.txt", "first.cpp", "ripples.cpp"):
        example = SOURCE / "examples/tutorial" / name
        assert (folder / name).read_text().split() == example.read_text().split()


def test_the_first_probe_is_the_same_on_1_and_4_ranks(outputs):
    _, printed = outputs[0]
    on_one, on_four = map(float, re.findall(r"f = (\S+),", printed))
    assert on_one == on_four
    # Along each axis, linear interpolation misses a parabola by at most dx^2 / 4.
    assert on_one == pytest.approx(0.3**2 + 0.5**2, abs=2 / 64**2 / 4)


def test_the_ripples_follow_the_exact_solution(outputs):
    _, printed = outputs[1]
    rows = [map(float, row) for row in REPORT.findall(printed)]
    assert len(rows) == 5
    for time, volume, energy, *probes in rows:
        assert volume == pytest.approx(math.pi * BUMP_WIDTH**2, abs=1e-10)
        assert energy == pytest.approx(math.pi / 2, rel=0.0025)
        exact = [exact_height(0.5, 0.5, time), exact_height(0.9, 0.4, time)]
        assert probes == pytest.approx(exact, abs=0.002)


@pytest.mark.usefixtures("outputs")
def test_a_restart_on_other_ranks_ends_with_the_same_bytes(folder):
    assert (folder / "resumed.h5").read_bytes() == (folder / "whole.h5").read_bytes()


@pytest.mark.usefixtures("outputs")
def test_the_picture_is_a_png_of_the_size_that_the_page_shows(folder):
    header = slice(24)  # the signature, the width and the height
    shown = (SOURCE / "docs/ripples.png").read_bytes()
    assert shown.startswith(b"\x89PNG")
    assert (folder / "ripples.png").read_bytes()[header] == shown[header]
