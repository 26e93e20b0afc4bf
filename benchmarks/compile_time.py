"""Times compiling examples/heat.cpp, against a file that only includes Kokkos_Core.hpp."""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]


def seconds_for(command: list[str], directory: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=directory, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    example = SOURCE / "examples/heat.cpp"
    entries = json.loads((options.build / "compile_commands.json").read_text())
    (entry,) = (entry for entry in entries if Path(entry["file"]) == example)
    words = shlex.split(entry["command"])
    compiler = words[: words.index("-o")]
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch) / "bare.cpp"
        bare.write_text("#include <Kokkos_Core.hpp>\n")
        commands = [[*compiler, "-o", f"{scratch}/out.o", "-c", str(f)] for f in (example, bare)]
        rounds = [
            [seconds_for(command, entry["directory"]) for command in commands]
            for _ in range(options.rounds)
        ]
    heat, kokkos = (statistics.median(column) for column in zip(*rounds, strict=True))
    ratios = sorted(a / b for a, b in rounds)
    print(f"heat.cpp {heat:.2f} s, Kokkos alone {kokkos:.2f} s: ", end="")
    print(f"{statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
