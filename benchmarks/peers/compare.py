"""Lets halocart and its peers take turns on the same cores. scripts/peers.sh builds them first."""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

STEPS = {"heat": 24, "wave": 6, "lattice": 6}
# halocart measures its plans during its first rounds, as the peers' settings are tried beforehand.
WARM_UPS = 8


class Program:
    """A running contender; see problem.hpp."""

    def __init__(self, stack: ExitStack, command: list[str], threads: int) -> None:
        environment = os.environ | {
            "OMP_NUM_THREADS": str(threads),
            "OMP_PROC_BIND": "spread",
            "OMP_PLACES": "cores",
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # halocart asks for huge pages by itself
            "OMPI_MCA_hwloc_base_binding_policy": "core" if threads == 1 else "none",
        }
        self.command = command
        self.process = stack.enter_context(
            subprocess.Popen(
                ["timeout", "3600", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                text=True,
            )
        )
        self.settings = self.answer().split(";")[:-1]
        self.fingerprint = [float(word) for word in self.answer().split()]

    def answer(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline() or sys.exit(f"{' '.join(self.command)} has ended")

    def seconds(self, setting: int) -> float:
        print(setting, file=self.process.stdin, flush=True)
        return float(self.answer())

    def best_setting(self) -> int:
        choices = range(len(self.settings))
        rounds = [[self.seconds(setting) for setting in choices] for _ in range(2)]
        return min(choices, key=lambda setting: min(times[setting] for times in rounds))


@dataclass
class Entry:
    name: str
    program: Program
    setting: int
    seconds: list[float] = field(default_factory=list)


def spread(values: list[float], digits: int) -> str:
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def speed_over(entry: Entry, other: Entry) -> str:
    return spread([b / a for a, b in zip(entry.seconds, other.seconds, strict=True)], 2)


def compare(options: argparse.Namespace, work: str, precision: str) -> None:
    cells = options.cells // 2 if work == "lattice" else options.cells  # it has 38 values a cell
    problem = [work, precision, str(cells), str(STEPS[work])]
    cores = options.cores

    def launched(ranks: int, *command: str) -> list[str]:
        return [*([options.mpiexec, "-n", str(ranks)] if ranks > 1 else []), *command, *problem]

    def built(name: str, ranks: int) -> list[str]:
        return launched(ranks, f"{options.build}/bin/peer-{name}")

    def script(name: str, ranks: int = 1) -> list[str]:
        return launched(
            ranks, options.python, "-B", str(Path(__file__).with_name(f"{name}_peer.py"))
        )

    with ExitStack() as stack:
        ours, copies = [], []
        for name, ranks in ((f"{cores} ranks", cores), (f"{cores} threads", 1)):
            program = Program(stack, built("halocart", ranks), cores // ranks)
            for number, setting in enumerate(program.settings):
                if setting == "streaming copy":
                    copies.append(Entry(f"{setting}, {name}", program, number))
                else:
                    ours.append(Entry(f"halocart {setting}, {name}", program, number))
        if work == "heat":
            program = Program(stack, script("halocart", cores), 1)
            for number, setting in enumerate(program.settings):
                ours.append(Entry(f"halocart {setting}, {cores} ranks", program, number))
        rivals = [
            ("Devito", script("devito"), cores),
            ("pystencils", script("pystencils"), cores),
            ("AMReX", built("amrex", 1), cores),
            ("MDRangePolicy", built("mdrange", 1), cores),
            *([("PETSc DMDA", built("petsc", cores), 1)] if precision == "double" else []),
        ]
        if work == "lattice":
            rivals = [("lbmpy", script("pystencils"), cores)]
        peers = []
        for name, command, threads in rivals:
            program = Program(stack, command, threads)
            best = program.best_setting()
            peers.append(Entry(f"{name}, {program.settings[best]}", program, best))

        # Rounding, and so the peers' fused operations, change the last digits.
        tolerance = 1e-8 if precision == "double" else 1e-3
        for entry in ours + peers:
            for its, first in zip(
                entry.program.fingerprint, ours[0].program.fingerprint, strict=True
            ):
                if not math.isclose(its, first, rel_tol=tolerance):
                    sys.exit(f"{entry.name} computed another field: {its} for {first}")
        for entry in ours * WARM_UPS:
            entry.program.seconds(entry.setting)
        for _ in range(options.rounds):
            for entry in ours + peers + copies:
                entry.seconds.append(entry.program.seconds(entry.setting))

    def fastest(entries: list[Entry]) -> Entry:
        return min(entries, key=lambda entry: statistics.median(entry.seconds))

    updates = cells**3 * STEPS[work] / 1e6
    title = f"{work}, {precision}, {cells}^3"
    print(
        f"\n{title:<38}{'M updates/s':<22}{'over the best peer':<22}{'over a copy' * bool(copies)}"
    )
    for entry in ours + peers + copies:
        rate = spread([updates / seconds for seconds in entry.seconds], 0)
        ratios = [
            speed_over(entry, fastest(group))
            for group in (peers, copies)
            if group and entry in ours
        ]
        print(f"  {entry.name:<36}{rate:<22}{'   '.join(ratios)}", flush=True)
    named = {entry.name.removesuffix(f", {cores} ranks"): entry for entry in ours}
    for python, cpp in (("Python call", "apply"), ("Python Program", "advance")):
        if f"halocart {python}" in named:
            ratio = speed_over(named[f"halocart {python}"], named[f"halocart {cpp}"])
            print(f"  {python} over {cpp}: {ratio}")


def cpu_name() -> str:
    """A virtual machine may give only the maker's name, so g++ adds the generation."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    flags = subprocess.check_output(["g++", "-march=native", "-Q", "--help=target"], text=True)
    generation = re.search(r"-march=\s+(\S+)", flags)
    return ", ".join(found[1] for found in (model, generation) if found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", required=True)
    parser.add_argument("--python", required=True, help="one that has Devito and lbmpy")
    parser.add_argument("--mpiexec", default="mpiexec.openmpi")
    parser.add_argument("--cells", type=int, default=384)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--work", nargs="+", choices=list(STEPS), default=list(STEPS))
    precisions = ["double", "single"]
    parser.add_argument("--precision", nargs="+", choices=precisions, default=precisions)
    options = parser.parse_args()
    if options.cells < 104 or options.rounds < 2:
        parser.error("it needs 2 rounds, and 104 cells to keep the walls out of the first steps")
    os.environ["PYTHONPATH"] = f"{options.build}/python"
    print(f"{options.cores} cores of {cpu_name()}")
    print(
        "Medians, and in brackets the quartiles. All contenders are checked to compute one field."
    )
    for precision in options.precision:
        for work in options.work:
            compare(options, work, precision)


if __name__ == "__main__":
    main()
