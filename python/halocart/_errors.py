"""The exceptions. A collective call raises them on every rank, with the same message."""

import sys


class Error(Exception):
    """A mistake in arguments, set-up or files. The program may catch it and go on."""

    __module__ = "halocart"


class DamagedFile(Error):
    """A file's content is not what was written. An older checkpoint may serve instead."""

    __module__ = "halocart"


class KernelError(Error):
    """A kernel does what cannot be compiled. The message starts with its file and line."""

    __module__ = "halocart"


class Unbalanced(Error):
    """The Poisson equation has no solution, since `f` does not balance the walls' flux."""

    __module__ = "halocart"

    def __init__(self, message: str, imbalance: float = 0.0) -> None:
        super().__init__(message)
        self.imbalance = imbalance
        """The constant that would have to be taken off `f`."""


def mistake(message: str) -> KernelError:
    """Names the innermost line that is the user's."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in (
        "halocart",
        "numpy",
    ):
        frame = frame.f_back
    return KernelError(f"{frame.f_code.co_filename}:{frame.f_lineno}: {message}")
