"""A whole time step as a list of stages, to be run many times."""

import contextlib
import signal
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import _core
from ._arguments import whole
from ._errors import Error, KernelError
from ._field import Field, as_given, handle_or_none, handles
from ._grid import Corners, Grid, as_box
from ._kernel import Kernel, Outputs, as_results
from ._probes import Probes, by_field

WINDOW = 64
"""As `rounds_in_window` in src/stencil/rounds.cpp. A run that is cut there has the same results."""


class KernelStage:
    """Keeps a stage's numbers in step with the variables that its kernel reads."""

    def __init__(
        self, kernel: Kernel, arguments: tuple[Any, ...], named: dict[str, Any], out: Outputs
    ) -> None:
        self.kernel, self.call = kernel, (arguments, named, out, True)
        self.plan, self.objects, self.numbers = kernel._prepare(*self.call)
        self.in_engine: _core.StageNumbers

    def refresh(self, may_change: bool) -> None:
        plan, _, numbers = self.kernel._prepare(*self.call)
        place = self.kernel._place
        if not plan.trace.runs_as(self.plan.trace):
            raise KernelError(
                f"{place}: does other operations than when it was added; make a new Program"
            )
        if numbers != self.numbers and not may_change:
            raise KernelError(
                f"{place}: a number that it reads has changed in a callback, which runs outside "
                "its round; pass it with per_round, or change it in a `call` stage"
            )
        self.numbers = numbers
        self.in_engine.set(numbers)


@contextlib.contextmanager
def noting_ctrl_c() -> Iterator[list[int]]:
    """Gives a list that the first Ctrl-C adds to, in the place of raising KeyboardInterrupt.

    A handler of the program's own stays in place, and the list then stays empty.
    """
    noted: list[int] = []
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )

    def note(number: int, frame: object) -> None:
        noted.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    if ours:
        signal.signal(signal.SIGINT, note)
    try:
        yield noted
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def cadence(every: int, first: int) -> tuple[int, int]:
    return whole("every", every), whole("first", first)


class Program:
    """A time step as a list of stages. All of it is collective.

    `run(count)` gives the bits of `count` rounds of the calls that the stages are named after.
    Where it pays, several stages and rounds share one pass through memory.

    Rounds go in windows of 64, and a `call` or the run's end ends one early. Amounts and
    `per_round` values are asked for before their window, and results are delivered after it, in
    order. So only a `call` sees the fields as they are in its round.

    Each stage takes `every` and `first`, to run only in the rounds `first`, `first + every`, and so
    on. `first` is less than `every`.
    """

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._handle = _core.Program(grid._handle)
        self._borrowed: list[object] = []  # by the engine's stages
        self._kernels: list[KernelStage] = []
        self.next_round: int = 0
        """Where the next `run` goes on, after one that has ended or was interrupted."""

    def apply(
        self,
        kernel: Kernel,
        /,
        *arguments: Any,
        out: Outputs = None,
        box: Corners | None = None,
        use: Callable[[int, Any], object] | None = None,
        every: int = 1,
        first: int = 0,
        **named: Any,
    ) -> None:
        """Adds `kernel(*arguments, out=out, box=box)`.

        An argument may be `per_round(function)`. Where the kernel returns reductions, `use(n,
        result)` gets those of round `n`. The numbers that the kernel reads from globals and
        closures are taken anew at each `run`, and after each `call`.
        """
        if isinstance(getattr(kernel, "__func__", None), Kernel):
            kernel, arguments = kernel.__func__, (kernel.__self__, *arguments)  # type: ignore[attr-defined]
        if not isinstance(kernel, Kernel):
            raise Error(f"apply needs a function under @hc.kernel, but got {kernel!r}")
        stage = KernelStage(kernel, arguments, named, out)
        roles = {role for role, *_ in stage.plan.trace.parameters}
        if bool(roles & {_core.Role.sum, _core.Role.min, _core.Role.max}) != (use is not None):
            raise KernelError(
                f"{kernel._place}: needs use= if it returns a reduction, and only then"
            )

        def deliver(round: int, results: list[Any]) -> None:
            if use is not None:
                use(round, as_results(results))

        corners, when = None if box is None else as_box(box), cadence(every, first)
        try:
            stage.in_engine = stage.plan.stencil.add_to(
                self._handle, stage.objects, stage.numbers, corners, deliver, when
            )
        except Error as error:
            raise KernelError(f"{kernel._place}: {error}") from None
        self._borrowed.append(deliver)
        self._kernels.append(stage)

    def swap_values(self, a: Field, b: Field, *, every: int = 1, first: int = 0) -> None:
        """Adds `swap_values(a, b)`."""
        self._handle.swap_values(a._handle, b._handle, cadence(every, first))

    def inject(
        self,
        sources: Probes,
        field: Field,
        amounts: Callable[[int], Any],
        *,
        scale: Field | None = None,
        every: int = 1,
        first: int = 0,
    ) -> None:
        """Adds `sources.inject(field, amounts(n), scale=scale)`."""

        def ask(round: int) -> Any:
            return sources._amounts(field, amounts(round)).view(float)

        when = cadence(every, first)
        self._handle.inject(sources._handle, field._handle, handle_or_none(scale), ask, when)
        self._borrowed.append(ask)

    def sample(
        self,
        probes: Probes,
        fields: Field | Sequence[Field],
        use: Callable[[int, Any], object],
        *,
        every: int = 1,
        first: int = 0,
    ) -> None:
        """Adds `use(n, probes.sample(fields))`."""
        chosen = as_given(fields)

        def deliver(round: int, numbers: Any) -> None:
            use(round, by_field(numbers, chosen))

        self._handle.sample(probes._handle, handles(chosen), deliver, cadence(every, first))
        self._borrowed.append(deliver)

    def call(self, function: Callable[[int], object], *, every: int = 1, first: int = 0) -> None:
        """Adds `function(n)`, with all before it done and delivered. It may make any call."""
        refresh = weakref.WeakMethod(self._refresh)

        def call(round: int) -> None:
            if in_use := refresh():
                in_use(False)
                function(round)
                in_use(True)

        self._handle.call(call, cadence(every, first))
        self._borrowed.append(call)

    def run(self, count: int, first: int | None = None) -> None:
        """Runs `count` rounds, from `next_round` or from round `first` on.

        Ctrl-C ends the run with its window. All ranks then raise KeyboardInterrupt after the same
        round, so the fields are fit for a checkpoint, or for running on.
        """
        left = whole("count", count)
        self._refresh(True)
        if first is not None:
            self._handle.run_from(0, whole("first", first))
            self.next_round = int(first)
        with noting_ctrl_c() as noted:
            while True:
                part = min(left, WINDOW)
                self._handle.run(part)
                self.next_round += part
                left -= part
                self._refresh(False)
                if self._grid._first_rank_with("Program.run", bool(noted)) is not None:
                    raise KeyboardInterrupt
                if left == 0:
                    break
        if noted:
            raise KeyboardInterrupt

    def _refresh(self, may_change: bool) -> None:
        for stage in self._kernels:
            stage.refresh(may_change)
