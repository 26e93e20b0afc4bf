"""The manual's code is compiled, and its links lead somewhere."""

import re

import h5py
import pytest
from launch import SOURCE, App, launch, rows_of

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_comes_from_files_that_are_built(page):
    files = [path for path in (SOURCE / "examples").rglob("*.*") if "build" not in path.parts[-3:]]
    built = [squeezed(path.read_text(errors="replace")) for path in files if path.is_file()]
    languages = "cpp|c|fortran|cmake" + "|python" * page.name.startswith("python")
    for code in re.findall(rf"```(?:{languages})\n(.*?)```", page.read_text(), re.DOTALL):
        assert any(squeezed(code) in text for text in built), code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_gallery_has_each_config_and_its_quick_commands_draw(tmp_path):
    page = (SOURCE / "docs/gallery.md").read_text()
    commands = re.findall(r"```sh\nbuild/(\S+) (\S+) &&\n  build/(.*)", page)
    assert sorted(SOURCE / c for _, c, _ in commands) == sorted(SOURCE.glob("configs/*.toml"))
    for app, config, plot in commands:
        assert f"](gallery/{plot.split()[-1]})" in page
        if config == "configs/sod.toml":
            assert launch(tmp_path, 1, app, SOURCE / config).returncode == 0
            assert launch(tmp_path, 1, *plot.split()).returncode == 0


def python_of(page):
    return re.search(r"```python\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_python_reads_a_run(tmp_path, monkeypatch):
    app = App("heat", tmp_path, (SOURCE / "configs/heat.toml").read_text())
    app.run("grid.cells=[3,3,3]", "time.dt=1e-5", output="out/heat")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(python_of("output.md"), names)
    assert names["centre"][-1] == pytest.approx(names["temperature"][1, 1, 1], rel=1e-14)
    names["words"] = names["temperature"].view("u8").ravel()
    exec(python_of("file-format.md"), names)
    with h5py.File("out/heat/checkpoint_000001000.h5") as file:
        assert names["checksum"] == file["fields/temperature"].attrs["checksum"]


def test_the_short_pieces_run(tmp_path):
    assert launch(tmp_path, 2, "bin/example-manual").stdout.endswith("2 2 3.5\n")


def test_the_starter_conserves_what_it_should(tmp_path):
    app = App("heat", tmp_path, (SOURCE / "examples/starter/reaction.toml").read_text())
    app.program = "bin/example-reaction"
    output = app.run("time.steps=3", "time.dt=0.5", "output.history_every=1")
    _, _, u, v = rows_of(output / "history.csv").T
    fed_less_killed = 0.06 * (1 - u - v) - 0.062 * v
    assert (u + v)[1:] == pytest.approx((u + v + 0.5 * fed_less_killed)[:-1], rel=1e-13)
