"""Configs and point lists as people save and type them."""

import os
import shutil
import subprocess

import pytest
from launch import BUILD, App, attempt_each, cpu_only, files_in, launch, refusal

CONFIG = """# température
[grid]
cells = [6, 5, 4]
upper = [1.0, 1.0, 1.0]
[time]
steps = 1000
dt = 0.001
[heat]
diffusivity = 1.0
initial = "sin(1.5*x) + 0.25*y"
[probes]
file = "my points.csv"
every = 500
[output]
snapshot_every = 1000
"""
POINTS = "x,y,z,name\n0.5,0.25,1.0,a b\n0.125,0.0,0.75,c\n"


def heat_in(directory, config=CONFIG, points=POINTS):
    directory.mkdir(exist_ok=True)
    app = App("heat", directory, "")
    app.config.write_bytes(config.encode() if isinstance(config, str) else config)
    (directory / "my points.csv").write_bytes(
        points.encode() if isinstance(points, str) else points
    )
    return app


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return files_in(heat_in(tmp_path_factory.mktemp("clean")).run())


def as_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "config, points",
    [
        (as_on_windows(CONFIG), as_on_windows(POINTS)),
        (
            CONFIG.replace("1.0", "1").replace("1000", "1e3").rstrip(),
            POINTS.replace(".0", "").rstrip(),
        ),
        (
            CONFIG.replace(" = ", "\t=\t").replace("6,", "6.0,"),
            POINTS.replace(",", ";").replace(".", ","),
        ),
    ],
)
def test_it_gives_the_result_of_a_clean_file(tmp_path, clean, config, points):
    output = heat_in(tmp_path / "a folder", config, points).run(ranks=2, output="my output")
    assert files_in(output) == clean


MISTYPED = {
    CONFIG.replace("0.001", "0,001"): ["run.toml:7: ", "dt = 0,001", "as in 0.5"],
    CONFIG.replace("0.001", ".001"): ["run.toml:7: ", "dt = .001", "as in 0.5"],
    CONFIG.replace("0.001", "1d-3"): ["run.toml:7: ", "dt = 1d-3", "or 1e-3"],
    CONFIG.replace('"sin', "“sin"): ["run.toml:10: ", "straight quotes"],
    CONFIG.replace("my points", "data\\points"): ["run.toml:12: ", "/ in paths"],
    CONFIG.replace("1.5", "1,5"): ["run.toml:10: heat.initial is no formula"],
    CONFIG.replace("[1.0, 1.0", "[1,0, 1,0"): ["run.toml:4: grid.upper must be three"],
    CONFIG.encode("utf-16"): ["run.toml:1: ", "UTF-8"],
    CONFIG.encode("latin-1"): ["run.toml:1: ", "UTF-8"],
    CONFIG + "a." * 300_000 + "a = 1": ["run.toml:16: ", "16 parts"],
}


def test_or_the_message_names_the_file_the_line_and_the_cause(tmp_path):
    apps = [heat_in(tmp_path / str(n), config) for n, config in enumerate(MISTYPED)]
    results = attempt_each(apps[0], [app.words() for app in apps])
    for words, result in zip(MISTYPED.values(), results, strict=True):
        message = refusal(result, 2)
        assert all(part in message for part in words), message


def test_a_program_that_takes_a_locale_with_decimal_commas(tmp_path, clean, monkeypatch):
    if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("the locales package is missing")
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True
    )
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    monkeypatch.setenv("LD_PRELOAD", f"{BUILD}/tests/libusers-locale.so", prepend=":")
    app = heat_in(tmp_path / "run")
    assert files_in(app.run(ranks=2)) == clean and "a half is 0,5" in app.printed
    assert files_in(app.run("--restart")) == clean
    probe = ["probe", "out/checkpoint_000001000.h5", "temperature", "--at", "0.5,0.25,1.0"]
    printed = launch(app.directory, 1, "bin/halocart", *probe).stdout
    assert printed.split(",")[-1].strip().encode() in clean["probes.csv"]


@cpu_only
def test_fields_that_fit_each_rank_but_not_their_node_are_refused_untouched(tmp_path):
    with open("/proc/meminfo") as lines:
        kibibytes = sum(
            int(line.split()[1]) for line in lines if line.startswith(("MemTotal", "SwapTotal"))
        )
    planes = kibibytes * 1024 * 3 // 2 // (8 * 1024**2)
    message = refusal(heat_in(tmp_path).attempt(f"grid.cells=[1024,1024,{planes}]", ranks=6), 2)
    assert "there is no memory for 'temperature', which needs" in message and "iB on " in message
