"""A Program gives the bits of the free calls."""

import os
import signal
import weakref

import numpy as np
import pytest
from samples import assert_holds, random_field

import halocart as hc


@hc.kernel
def smooth(t, c):
    new = t() + c * (t(-1, 0, 0) + t(0, 1, 0) + t(0, 0, -1) - 3 * t())
    return new, hc.max(abs(new - t()))


def test_a_program_equals_its_free_calls(grid):
    probes = hc.Probes(grid, [(1.5, 1, 0.5), (0.3, 0.3, 0.3)])
    (u, _), (v, _) = random_field(grid), random_field(grid)
    new, expected, found = u.like("new"), [], []
    for n in range(150):
        expected.append(smooth(u, 0.1 + n / 1000, out=new))
        probes.inject(new, [n, 1.0])
        hc.swap_values(u, new)
        if n % 7 == 2:
            expected.append(probes.sample(u).tolist())
        if n % 100 == 70:
            expected.append(hc.sum(u))

    program = hc.Program(grid)
    rate = hc.per_round(lambda n: 0.1 + n / 1000)
    program.apply(smooth, v, rate, out=new, use=lambda n, change: found.append(change))
    program.inject(probes, new, lambda n: [n, 1.0])
    program.swap_values(v, new)
    program.sample(probes, v, lambda n, values: found.append(values.tolist()), every=7, first=2)
    program.call(lambda n: found.append(hc.sum(v)), every=100, first=70)
    program.run(10)
    program.run(140)
    assert found == expected and program.next_round == 150
    assert grid.agree(lambda: np.array_equal(u.array, v.array))


def test_a_closures_number_is_read_at_each_run_and_after_a_call(grid):
    u, factor = hc.Field(grid, "u"), 2.0
    u.fill(1)

    def change(n):
        nonlocal factor
        factor += 1

    program = hc.Program(grid)
    program.apply(hc.kernel(lambda u: factor * u()), u, out=u)
    program.call(change, every=2, first=1)
    program.run(3)
    factor = 10.0
    program.run(1)
    assert_holds(u, 2 * 2 * 3 * 10)
    program.sample(hc.Probes(grid, [(0, 0, 0)]), u, lambda n, values: change(n))
    with pytest.raises(hc.KernelError, match="per_round"):
        program.run(1)


def test_an_exception_of_a_callback_comes_through(grid):
    program = hc.Program(grid)
    program.call(lambda n: 1 / (n - 3))
    with pytest.raises(ZeroDivisionError):
        program.run(10)
    with pytest.raises(hc.Error, match="ended in an error"):
        program.run(1)
    program.run(2, first=4)
    assert program.next_round == 6


def test_ctrl_c_on_one_rank_ends_the_run_on_all_after_one_round(grid):
    seen = []

    def interrupt(n):
        seen.append(n)
        if n == 100 and grid.rank == grid.size - 1:
            os.kill(os.getpid(), signal.SIGINT)

    program = hc.Program(grid)
    program.call(interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        program.run(10**15)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    program.run(2)
    assert seen == list(range(130))


def test_a_program_is_freed_with_its_last_name(grid):
    program = hc.Program(grid)
    program.call(print)
    watch = weakref.ref(program)
    del program
    assert watch() is None


def test_a_reduction_needs_its_use_and_per_round_a_program(grid):
    u, new = hc.Field(grid, "u"), hc.Field(grid, "new")
    with pytest.raises(hc.KernelError, match="use="):
        hc.Program(grid).apply(smooth, u, 0.1, out=new)
    with pytest.raises(hc.Error, match="Program"):
        smooth(u, hc.per_round(float), out=new)
