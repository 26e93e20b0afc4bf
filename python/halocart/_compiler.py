"""Compiles traced kernels, and keeps them in a cache on disk."""

import contextlib
import functools
import hashlib
import itertools
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from . import _core
from ._errors import Error
from ._grid import Grid

PACKAGE = Path(__file__).parent
CPU_KEYS = ("vendor_id", "cpu family", "model", "flags", "CPU implementer", "CPU part", "Features")
loaded: dict[bytes, _core.Library] = {}


@functools.cache
def toolchain() -> tuple[str, str, list[str]]:
    """What halocart was built with: a description, the compiler, and its flags."""
    description, compiler, *lines = (PACKAGE / "compiler.txt").read_text().splitlines()
    flags = []
    for line in filter(None, lines):
        flags += shlex.split(line.removeprefix("SHELL:")) if line.startswith("SHELL:") else [line]
    return description, compiler, flags


def compiler() -> str:
    chosen = os.environ.get("HALOCART_CXX") or toolchain()[1]
    return os.path.abspath(chosen) if "/" in chosen else chosen


@functools.cache
def build_checksum() -> bytes:
    """Of halocart's build, and of the CPU where kernels are compiled for the one at hand."""
    description, _, flags = toolchain()
    checksum = hashlib.sha256(repr((description, flags)).encode())
    for path in (Path(_core.__file__), *sorted((PACKAGE / "include/halocart").rglob("*.hpp"))):
        checksum.update(path.read_bytes())
    if any(flag.endswith("=native") for flag in flags):
        with open("/proc/cpuinfo") as lines:
            for line in itertools.takewhile(str.strip, lines):
                if line.partition(":")[0].strip() in CPU_KEYS:
                    checksum.update(line.encode())
    return checksum.digest()


def key_of(source: str) -> bytes:
    return hashlib.sha256(build_checksum() + repr((compiler(), source)).encode()).digest()


def cache_directory() -> Path:
    if chosen := os.environ.get("HALOCART_CACHE_DIR"):
        return Path(chosen)
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "halocart/kernels")


def compiled(source: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="halocart-") as directory:
        Path(directory, "kernel.cpp").write_text(source)
        # nvcc_wrapper takes no path with a space in it.
        Path(directory, "include").symlink_to(PACKAGE / "include")
        Path(directory, "core.so").symlink_to(_core.__file__)
        command = [
            compiler(),
            "-Iinclude",
            *toolchain()[2],
            "kernel.cpp",
            "./core.so",
            "-o",
            "out.so",
        ]
        try:
            result = subprocess.run(
                command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError as error:
            raise Error(
                f"a kernel must be compiled, but the compiler '{compiler()}' cannot be started: "
                f"{error.strerror}. Name another in HALOCART_CXX, or fill the cache "
                f"'{cache_directory()}' by running this program once on a machine that has it"
            ) from None
        if result.returncode != 0:
            printed = (result.stdout + result.stderr).decode(errors="replace")
            raise Error(f"the compiler '{compiler()}' failed on a kernel:\n{printed[:4000]}")
        return Path(directory, "out.so").read_bytes()


def obtained(source: str, key: bytes) -> bytes:
    """An entry of the cache is the library, followed by a checksum of it and its key."""
    entry = cache_directory() / f"{key.hex()}.so"
    with contextlib.suppress(OSError):
        content = entry.read_bytes()
        if hashlib.sha256(key + content[:-32]).digest() == content[-32:]:
            return content[:-32]
    library = compiled(source)
    # It appears whole or not at all, so jobs may race. A cache that takes nothing only costs time.
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as directory:
            draft = Path(directory, "draft")
            draft.write_bytes(library + hashlib.sha256(key + library).digest())
            draft.replace(entry)
    return library


def library_for(grid: Grid, source: str) -> _core.Library:
    """Collective when the grid first meets the source.

    Of the ranks that need the same library, the lowest gets it and sends it to the others. So one
    compiler runs for each kind of CPU, and one process reads the cache.
    """
    if source in grid._libraries:
        return grid._libraries[source]
    call = "the first call of a kernel"
    key = grid._agree(call, lambda: key_of(source))

    def obtain() -> bytes:
        return key + obtained(source, key) if grid.rank == leader else b""

    def load() -> None:
        if key not in loaded and sent.startswith(key):
            loaded[key] = _core.Library(sent[len(key) :])

    while (leader := grid._first_rank_with(call, key not in loaded)) is not None:
        sent = grid._handle.broadcast(grid._agree(call, obtain), leader)
        grid._agree(call, load)
    grid._libraries[source] = loaded[key]
    return loaded[key]
