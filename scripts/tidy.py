"""Runs clang-tidy on those of the given files that have not passed it in their present state.

    tidy.py BUILD FILE...

It takes them in the groups that the build compiles as one, since most of its time goes into the
headers that they share. A pass is remembered under a checksum of all that clang-tidy sees: its
version and settings, the compile command, and every file that is included. Paths are taken relative
to the checkout, so another checkout of the same sources gains too.
"""

import functools
import hashlib
import itertools
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
PASSED = Path.home() / ".cache/halocart/tidy"
TIDY, SCAN = "clang-tidy-22", "clang-scan-deps-22"
IGNORE_GCC_FLAGS = "-Wno-unused-command-line-argument"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def checksum_of(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def checksum_of_lines(lines: list[str]) -> str:
    """The checkout's path goes before the lines are sorted, since it would change their order."""
    portable = sorted(line.replace(str(TOP), "") for line in lines)
    return hashlib.sha256("\n".join(portable).encode()).hexdigest()


def members_of(unit: Path) -> list[Path]:
    """The files of a group that cmake/sources.cmake has written, or else the file itself."""
    if not unit.name.endswith("_group.cpp"):
        return [unit]
    folder = TOP.joinpath(*unit.parent.relative_to(TOP).parts[1:])
    return [folder / name for name in re.findall(r'"(.*)"', unit.read_text())]


def states(build: Path, files: set[Path]) -> dict[Path, str]:
    """For each unit that compiles any of the files, the checksum that stands for its state."""
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if files.intersection(members_of(Path(entry["file"])))]
    for entry in entries:
        entry["command"] += f" {IGNORE_GCC_FLAGS}"
    database = build / "tidy_commands.json"  # without Fortran, at which the scan would fail
    database.write_text(json.dumps(entries))
    settings = [output_of("dpkg-query", "--show", TIDY), checksum_of(__file__)]
    settings += [f"{path} {checksum_of(path)}" for path in TOP.rglob(".clang-tidy")]
    seen = {entry["file"]: list(settings) for entry in entries}
    for entry in entries:
        seen[entry["file"]].append(entry["command"])
    scan = output_of(SCAN, "-compilation-database", database, "-format=experimental-full")
    for unit in json.loads(scan)["translation-units"]:
        command = unit["commands"][0]
        paths = map(os.path.normpath, command["file-deps"])
        seen[command["input-file"]] += [f"{path} {checksum_of(path)}" for path in paths]
    return {Path(file): checksum_of_lines(lines) for file, lines in seen.items()}


def check(build: Path, file: Path) -> bool:
    command: list[str | Path] = [
        TIDY,
        "--quiet",
        f"--extra-arg={IGNORE_GCC_FLAGS}",
        "-p",
        build,
        file,
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{file}:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def main(build: Path, files: list[Path]) -> int:
    known = states(build, set(files))
    built = {file for unit in known for file in members_of(unit)}
    if unbuilt := [str(file) for file in files if file not in built]:
        print("No target compiles", ", ".join(unbuilt))
        return 1
    PASSED.mkdir(parents=True, exist_ok=True)
    due = [unit for unit in known if not (PASSED / known[unit]).exists()]
    print(f"clang-tidy: {len(due)} of {len(known)} units are new or changed", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(functools.partial(check, build), due))
    passed = list(itertools.compress(due, verdicts))
    # A file that was edited meanwhile may have been checked in either state.
    checksum_of.cache_clear()
    for file, state in states(build, {f for unit in passed for f in members_of(unit)}).items():
        if file in passed and state == known[file]:
            (PASSED / state).touch()
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]))
