"""Traced kernels against numpy. Each new kernel takes seconds, so one computes many things."""

import inspect
import math
import types
import weakref

import numpy as np
import pytest
from samples import assert_holds, random_field, whole_mesh

import halocart as hc
from halocart import _compiler

SCALE = 2.0


@pytest.fixture
def no_compiler(monkeypatch):
    """Call it once the kernel has run."""
    return lambda: monkeypatch.setattr(_compiler, "obtained", None)


def stacked(values):
    return np.stack(np.broadcast_arrays(*values), axis=-1)


def exact_operations(a, b):
    return [
        *(a + b * 0.1 - 3, 1 / a, -a, abs(a), a**2, a // b, a % b, 7 % a, a // -0.25),
        *(np.sqrt(abs(a)), np.floor(3 * a), np.sign(a), np.float64(0.3) * a, np.clip(a, -1, b)),
        *(np.minimum(a, b), np.maximum(np.sqrt(a), np.sqrt(b)), np.copysign(a, b)),
        np.where((a < b) & ~(a >= 0.5) | (b == 0), 0.1, a) * b,
        a.astype("int8") * a.astype("float64"),
    ]


@pytest.mark.filterwarnings("ignore:invalid value")
def test_real_operations_have_numpys_bits_in_either_precision(grid):
    types = ("float64", "float32")
    (a, x), (b, y), (c, z), (d, w) = (
        random_field(grid, f"u{n}", types[n // 2], n) for n in range(4)
    )
    out = [hc.Field(grid, dtype, dtype, components=19) for dtype in types]
    hc.kernel(lambda a, b, c, d: (exact_operations(a(), b()), exact_operations(c(), d())))(
        a, b, c, d, out=out
    )
    assert_holds(out[0], stacked(exact_operations(x, y)))
    assert_holds(out[1], stacked(exact_operations(z, w)).astype("float32"))


def integer_operations(a, b, n):
    return [
        a + b,
        a * b,
        -a,
        abs(a),
        a // n,
        a % n,
        a << n,
        a >> n,
        a ^ ~b,
        a**37,
        a | 1 & b,
        a < b,
    ]


@pytest.mark.filterwarnings("ignore:divide by zero", "ignore:overflow")
def test_integers_wrap_and_divide_as_in_numpy(grid):
    (a, x), (b, y) = (random_field(grid, f"u{n}", "int64", n) for n in range(2))
    big, z = random_field(grid, "big", "uint64")
    n, counts = hc.Field(grid, "n", "int8"), y % 80 - 8
    x.flat[:2], counts.flat[:2] = -(2**63), (-1, 0)
    a.fill(x)
    n.fill(counts)
    out = hc.Field(grid, "out", "int64", components=16)

    @hc.kernel
    def all_of_them(a, b, n, big):
        saturated = (a() * 1e3).astype("int32")
        more = big() > a(), big() >> 60, saturated, (n() / 0 * 0).astype("uint8")
        return *integer_operations(a(), b(), n()), *more

    all_of_them(a, b, n, big, out=out)
    more = z.astype(object) > x.astype(object), (z >> np.uint64(60)).astype(int)
    expected = *integer_operations(x, y, counts), *more, np.where(x > 0, 2**31 - 1, -(2**31)), 0
    assert_holds(out, stacked(expected))


def test_functions_and_complex_values(grid):
    (u, x), (psi, z) = random_field(grid), random_field(grid, "psi", complex, 2)
    names = "cbrt exp expm1 sinh cosh tanh sin cos tan atan round ceil".split()

    def real_ones(x):
        small = x / 8
        more = hc.log(abs(x)), hc.log1p(small), hc.asin(small), hc.acos(small), hc.atan2(x, 2)
        return [getattr(hc, name)(x) for name in names] + [*more, hc.flush(x, 0.5)]

    def complex_ones(z, x, c):
        return z * z.conjugate() + c, 1 - z, x / z, z**-2, abs(z) * 1j, np.exp(z), c * x, 2**x

    real, mixed = hc.Field(grid, "r", components=18), hc.Field(grid, "c", complex, components=8)
    both = hc.kernel(lambda u, psi, c: (real_ones(u()), complex_ones(psi(), u(), c)))
    both(u, psi, c=2 - 3j, out=(real, mixed))
    assert_holds(real, stacked(real_ones(x)))
    assert_holds(mixed, stacked(complex_ones(z, x, 2 - 3j)), 1e-14)
    for name in names:
        assert getattr(hc, name)(x) == pytest.approx(getattr(np, name.replace("at", "arct"))(x))


def test_offsets_components_boxes_and_updates_in_place():
    grid = hc.Grid((12, 10, 8), periodic=True)
    q, values = random_field(grid, "q", halo=2, components=["a", "b"])
    total, old = random_field(grid, "total", seed=2)

    @hc.kernel
    def add(q, total):
        a, b = q
        return total() + a(1, -2, 1) + q["b"].along("z", -1) * q[-1]()

    box = hc.Box((1, 2, 3), (11, 9, 5))
    assert add(q, total, out=total, box=box) is None
    a, b = np.moveaxis(values, -1, 0)
    old[box.slices] = (old + np.roll(a, (-1, 2, -1), (0, 1, 2)) + np.roll(b, 1, 0) * b)[box.slices]
    assert_holds(total, old)


def test_positions_tables_and_reductions(grid):
    u, values = random_field(grid)
    out = hc.Field(grid, "out", components=2)

    @hc.kernel
    def measure(u, weight):
        at = hc.position()
        mass = u() * weight
        fields = at.x + at.j * at.dz, hc.random(7)
        return *fields, hc.sum(mass), hc.max(u(), keep="y"), hc.sum(u() > 0), hc.min(hc.random(7))

    weights = np.arange(8.0)
    mass, highest, count, least = measure(u, hc.table(weights, "z"), out=out)
    assert mass == math.fsum((values * weights[:, None, None]).ravel())
    assert highest.tolist() == values.max(axis=(0, 2)).tolist()
    assert count == (values > 0).sum() and isinstance(count, int)
    assert hc.sum(out, 0) == 80 * 18 + 96 * 45 / 8
    assert hc.sum(out, 1) / 960 == pytest.approx(0.5, abs=0.04) and least == hc.min(out, 1) < 0.01


def test_fill_compiles_a_function_for_all_components_or_one(grid):
    q = hc.Field(grid, "q", components=2, location="node")
    q.fill(lambda x, y, z: (x * y, z))
    q.fill(lambda x, y, z: hc.sin(y), 1)
    x, y, _ = whole_mesh(q)
    assert_holds(q, stacked([x * y, hc.sin(y)]))


def test_a_custom_wall_extrapolates(grid):
    u = hc.Field(grid, "u", halo=2)
    z = whole_mesh(u)[2]
    u.fill(np.broadcast_to(z, u.shape))
    u.set_boundary(hc.custom(lambda inner, depth: inner() + depth * (inner(0) - inner(1))))
    out = u.like("out")
    hc.kernel(lambda u: u(0, 0, 2) - u(0, 0, -2))(u, out=out)
    assert_holds(out, 0.5)


def scaled(u):
    return SCALE * u()


def test_numbers_from_anywhere_are_read_at_every_call(grid, no_compiler, monkeypatch):
    u, out = hc.Field(grid, "u"), hc.Field(grid, "out")
    u.fill(1)
    near, listed, table, array = 2.0, [2.0], {"c": 2.0}, np.array([2.0])
    holder, module = types.SimpleNamespace(c=2.0), types.ModuleType("settings")
    module.c = 2.0

    class Model:
        c = 2.0

        @hc.kernel
        def step(self, u):
            return self.c * u()

    def of_module(given):
        return given.c

    calls = [
        *map(hc.kernel, [scaled, lambda u: scaled(u), lambda u: near * u()]),
        *map(hc.kernel, [lambda u: listed[0] * u(), lambda u: table["c"] * u()]),
        *map(hc.kernel, [lambda u: array[0] * u(), lambda u: holder.c * u()]),
        *map(hc.kernel, [lambda u: module.c * u(), lambda u: of_module(module) * u()]),
        *map(hc.kernel, [lambda u: Model.c * u(), lambda u: vars(module)["c"] * u()]),
        Model().step,
    ]
    record, owner = np.zeros(1, [("c", float)])[0], hc.kernel(lambda u: owner.c * u())
    calls += [hc.kernel(lambda u: record["c"] * u()), owner]
    inner, by_argument = hc.kernel(scaled), hc.kernel(lambda u, c: c[0] * u())
    calls += [hc.kernel(lambda u: inner(u)), lambda u, out: by_argument(u, listed, out=out)]
    for number in (2.0, 3, 2.0, -0.5):
        record["c"] = owner.c = number
        near = listed[0] = table["c"] = array[0] = holder.c = module.c = Model.c = number
        monkeypatch.setitem(globals(), "SCALE", number)
        for call in calls:
            out.fill(0)
            call(u, out=out)
            assert_holds(out, number)
            no_compiler()


def test_a_kernel_is_traced_again_only_if_it_could_differ(grid, monkeypatch):
    u, out = hc.Field(grid, "u"), hc.Field(grid, "out")
    weights = (math.pi, 2.0)
    kernel = hc.kernel(lambda u, c: c * u() if np.sin(abs(weights[0])) < hc.exp(1.0) else 0)
    kernel(u, 1.0, out=out)
    monkeypatch.setattr(hc.Kernel, "_trace", None)
    u.fill(2)
    kernel(u, 4.0, out=out)
    assert_holds(out, 8)


def test_numbers_that_differ_between_ranks_are_refused(grid):
    u, out = hc.Field(grid, "u"), hc.Field(grid, "out")
    u.fill(1)
    times = hc.kernel(lambda u, c: c * u())
    times(u, 2.0, out=out)
    times(u, 3.0 if grid.rank else 3, out=out)
    assert_holds(out, 3)
    own = grid.rank
    for call in [
        lambda: hc.kernel(lambda u: own * u())(u, out=out),
        lambda: out.fill(own),
        lambda: out.fill(np.full(out.shape, own)),
        lambda: out.set_boundary(hc.dirichlet(own)),
    ][: 4 * (grid.size > 1)]:
        with pytest.raises(hc.Error, match="other numbers on some ranks"):
            call()
    assert_holds(out, 3)


def test_a_whole_exponent_has_the_same_bits_from_anywhere(grid):
    u, _ = random_field(grid)
    assert hc.kernel(lambda u, n: hc.sum(u() ** 5 != u() ** n))(u, 5) == 0


def test_a_kernel_keeps_no_dropped_grid():
    kernel, grid = hc.kernel(lambda u: u() * field.components), hc.Grid(8)
    field = hc.Field(grid, "u")
    kernel(field, out=field)
    watch = weakref.ref(grid)
    grid = field = None
    assert watch() is None


def test_names_stay_text(grid, no_compiler):
    hc.kernel(scaled)(hc.Field(grid, "u"), out=hc.Field(grid, "out"))
    no_compiler()
    odd = '"); #error \\ %s {0} é'
    u, out = hc.Field(grid, odd), hc.Field(grid, odd + "!")
    function = types.FunctionType(scaled.__code__, globals(), odd)
    u.fill(1)
    hc.kernel(function)(u, out=out)
    assert_holds(out, SCALE)
    with pytest.raises(hc.KernelError) as refusal:
        hc.kernel(function)(u, out=out, box=((0, 0, 0), (99, 1, 1)))
    assert odd in str(refusal.value)


MISTAKES = [
    (lambda t, q, n: t() if t() > 0 else 0, "hc.where"),
    (lambda t, q, n: max(t(), 0), "hc.maximum"),
    (lambda t, q, n: hc.max(t(), 0), "hc.maximum"),
    (lambda t, q, n: math.sin(t()), "hc.sin"),
    (lambda t, q, n: t() < 1 & t() > 0, "brackets"),
    (lambda t, q, n: t(2, 0, 0), "distance 2 along x, but its halo there is 1"),
    (lambda t, q, n: t(1), "three whole offsets"),
    (lambda t, q, n: t(n, 0, 0), "known when the kernel is traced"),
    (lambda t, q, n: t[1, 0, 0], "round ones"),
    (lambda t, q, n: t + 1, "calling it"),
    (lambda t, q, n: t, "calling it"),
    (lambda t, q, n: q(), "choose one"),
    (lambda t, q, n: q[2](), "no component 2"),
    (lambda t, q, n: np.ones(3) * t(), "single numbers"),
    (lambda t, q, n: t() / hc.max(t()), "to be returned"),
    (lambda t, q, n: np.mean(t()), "numpy's mean"),
    (lambda t, q, n: None, "returns nothing"),
    (lambda t, q, n: (t(), t()), "returns is 2"),
    (lambda t, q, n: 1j * t(), "complex value for the real field"),
]


@pytest.mark.parametrize(("function", "words"), MISTAKES)
def test_a_mistake_names_the_users_line(grid, function, words):
    t, q = hc.Field(grid, "t"), hc.Field(grid, "q", components=2)
    with pytest.raises(hc.KernelError, match=words) as refusal:
        hc.kernel(function)(t, q, 1, out=t.like("out"))
    assert str(refusal.value).startswith(f"{__file__}:{function.__code__.co_firstlineno}: ")


def test_a_mistake_in_a_helper_names_the_helpers_line(grid):
    outside = hc.Field(grid, "outside")

    def helper():
        return outside(0, 0, 0)

    line = inspect.currentframe().f_lineno - 2
    with pytest.raises(hc.KernelError, match=f":{line}: .*own arguments"):
        hc.kernel(lambda: 2 * helper())(out=outside.like("out"))


def test_what_would_lose_a_result_is_refused(grid):
    u = hc.Field(grid, "u", halo=2)
    with pytest.raises(hc.KernelError, match="astype"):
        hc.kernel(scaled)(u, out=hc.Field(grid, "n", "int32"))
    with pytest.raises(hc.KernelError, match="no field"):
        hc.kernel(scaled)(u)
    with pytest.raises(hc.KernelError, match="offsets while writing it"):
        hc.kernel(lambda u: u(0, 0, 2) - u(0, 0, -2))(u, out=u)
