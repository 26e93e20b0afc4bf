"""Grids, fields, walls, probes, reductions and the solver."""

import copy
import gc
import math

import numpy as np
import pytest
from samples import assert_holds, random_field, whole_mesh

import halocart as hc
from halocart import _core

LOCATIONS = ["cell", "x_face", "y_face", "z_face", "x_edge", "y_edge", "z_edge", "node"]


@pytest.fixture(params=["as built", "by copies"])
def either_memory(request, monkeypatch):
    """The way that arrays take on a GPU serves on a CPU too."""
    if request.param == "by copies":
        monkeypatch.setattr(_core, "on_device", lambda: True)


@pytest.mark.parametrize("dtype", _core.type_names)
def test_values_of_every_type_and_location_come_back(grid, dtype, either_memory):
    for n, location in enumerate(LOCATIONS):
        field, values = random_field(grid, "u", dtype, location=location, components=1 + n % 3)
        assert field.array.dtype == dtype
        assert_holds(field, values)
        whole = field.gather(root=grid.size - 1)
        assert np.array_equal(whole, values) if grid.rank == grid.size - 1 else whole is None
        other = field.like("other")
        other.scatter(whole, root=grid.size - 1)
        assert_holds(other, values)


def test_arrays_are_k_j_i_with_their_coordinates(grid):
    u = hc.Field(grid, "u", location="y_face")
    assert u.shape == (8, 11, 12)
    assert np.allclose(u.coordinates[1], np.linspace(0, 2, 11))
    with u.modify() as a:
        x, y, z = u.mesh
        a[...] = x + 10 * y + 100 * z
    part = u.gather(((2, 3, 4), (3, 5, 5)))
    assert grid.rank > 0 or part == pytest.approx(np.array([[[62.875], [64.875]]]))


def test_an_array_is_read_only_except_in_modify(grid, either_memory):
    u = hc.Field(grid, "u")
    with pytest.raises(ValueError, match="read-only"):
        u.array[...] = 1
    with u.modify() as a:
        plane, copied, total = a[0].T, a.copy(), a.sum()
        a += 2
    for lent in (a, plane):
        with pytest.raises(ValueError, match="read-only"):
            lent += 1
    copied += 1
    assert isinstance(total, float) and type(a + 1) is np.ndarray
    # At the blocks' shared faces, this needs fresh ghosts.
    assert hc.Probes(grid, [(1.5, 1, 0.5), (0, 1, 0.5)]).sample(u).tolist() == [2, 2]


def test_an_array_outlives_its_field_and_a_swap():
    grid = hc.Grid(96)
    u, v = hc.Field(grid, "u"), hc.Field(grid, "v")
    u.fill(3)
    kept = u.array
    hc.swap_values(u, v)
    del u, v
    hc.Field(grid, "w").fill(4)
    assert (kept == 3).all()


def test_fill_takes_numbers_components_and_fields(grid):
    q = hc.Field(grid, "q", "float32", components=["density", "energy"])
    q.fill([1, 2])
    q.fill(5, "energy")
    assert_holds(q, [1, 5])
    u, values = random_field(grid, dtype="float32")
    q.fill(u, 0)
    assert_holds(q, np.stack([values, np.full_like(values, 5)], axis=-1))


def test_a_stretched_axis_takes_a_list_or_a_function():
    grid = hc.Grid((4, 4, 4), x=lambda s: s * s, z=[0, 1, 3, 6, 10])
    assert grid.faces[0].tolist() == [0, 1 / 16, 1 / 4, 9 / 16, 1]
    assert hc.Field(grid, "u").coordinates[2].tolist() == [0.5, 2, 4.5, 8]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda g: hc.Grid((4, 4)), "three values"),
        (lambda g: hc.Grid((4, 4, 4.5)), "whole number"),
        (lambda g: hc.Grid((8, 0, 8)), "cells"),
        (lambda g: hc.Grid(8, periodic="xyz"), "True or False"),
        (lambda g: hc.Grid(8, comm=0), "intracommunicator"),
        (lambda g: hc.Field(g, "u", "int16"), "float64"),
        (lambda g: hc.Field(g, "u", location="face"), "'x_face'"),
        (lambda g: hc.Field(g, "u", halo=-1), "halo"),
        (lambda g: hc.Field(g, "u", "uint8").fill(256), "256 is not"),
        (lambda g: hc.Field(g, "u", "int32").fill(0.5), "0.5 is not"),
        (lambda g: hc.Field(g, "u").fill(1j), "float64 can hold"),
        (lambda g: hc.Field(g, "u").fill(np.zeros((12, 10, 8))), r"\(8, 10, 12\)"),
        (lambda g: hc.Field(g, "u").fill(np.zeros(12)), r"\(8, 10, 12\)"),
        (lambda g: hc.Field(g, "u").fill(None if g.rank == g.size - 1 else 0), "scatter"),
        (lambda g: np.sum(hc.Field(g, "u")), "no array"),
        (lambda g: hc.Field(g, "u").fill(0, "v"), "no component 'v'"),
        (lambda g: hc.Field(g, "u").scatter(np.zeros(3)), r"\(8, 10, 12\)"),
        (lambda g: hc.Field(g, "u").set_boundary(0), "dirichlet"),
        (lambda g: hc.Field(g, "u").set_boundary(hc.neumann(0), "x_lower"), "periodic"),
        (lambda g: hc.Field(g, "u").set_boundary(hc.neumann([0, 1])), "one number"),
        (lambda g: hc.Probes(g, [(0, 0, 2)]), "outside"),
        (lambda g: hc.Probes(g, [0, 0, 0]), "list of"),
        (lambda g: hc.Probes(g, [(0, 0, 0)]).inject(hc.Field(g, "u"), [1, 2]), r"\(1,\)"),
        (lambda g: hc.query(hc.Field(g, "u"), [(0, 0)] if g.rank == 0 else []), "list of"),
        (lambda g: hc.min(hc.Field(g, "u", complex)), "complex"),
        (lambda g: hc.PoissonSolver(g).solve(*[hc.Field(g, n, "f4") for n in "uf"]), "float64"),
    ],
)
def test_a_mistake_is_an_error_on_every_rank(grid, call, words):
    with pytest.raises(hc.Error, match=words):
        call(grid)


def test_a_copy_of_a_field_would_share_its_values_and_is_refused(grid):
    with pytest.raises(copy.Error, match="like"):
        copy.copy(hc.Field(grid, "u"))


def test_walls_take_numbers_and_functions(grid):
    u = hc.Field(grid, "u")
    _, y, z = whole_mesh(u)
    u.fill(np.broadcast_to(y + 2 * z, u.shape))
    u.set_boundary(hc.dirichlet(lambda x, y, z: 7 + y if z < 0.5 else -1))
    on_walls = hc.Probes(grid, [(1, 0.7, 0), (1, 0.7, 1)])
    assert on_walls.sample(u) == pytest.approx([7.7, -1])
    with pytest.raises((ZeroDivisionError, hc.Error), match="division by zero"):
        u.set_boundary(hc.dirichlet(lambda x, y, z: 1 / (z - 1)))
    assert on_walls.sample(u) == pytest.approx([7.7, -1])
    u.set_boundary(hc.neumann(-2), "z_lower")
    u.set_boundary(hc.robin(1, 3, lambda x, y, z: y + 2 + 6), "z_upper")
    assert on_walls.sample(u) == pytest.approx([0.7, 2.7])


def test_probes_and_queries_shape_their_values(grid):
    u = hc.Field(grid, "u")
    psi = hc.Field(grid, "psi", "complex64", components=2)
    u.fill(np.broadcast_to(whole_mesh(u)[2], u.shape))
    psi.fill([1 + 2j, 3])
    probes = hc.Probes(grid, [(1, 1, 0.3), (1, 1, 5)], outside="nan")
    heights, waves = probes.sample([u, psi])
    assert heights[0] == pytest.approx(0.3) and math.isnan(heights[1])
    assert waves.shape == (2, 2) and waves[0] == pytest.approx([1 + 2j, 3])
    assert hc.query(u, [(1, 1, 0.3)] * grid.rank).tolist() == [heights[0]] * grid.rank
    probes.move_to([(0.1, 0.1, 0.1)])
    assert probes.owners(0) == [0] and probes.sample(u) == pytest.approx([0.1])


def test_injecting_is_the_transpose_of_sampling(grid):
    u, _ = random_field(grid, dtype=complex, components=2)
    sources = hc.Probes(grid, [(1.5, 1, 0.5), (0.01, 0.77, 0.4)])
    amounts = np.array([[1, 2j], [3 - 1j, 4]])
    spread = u.like("spread")
    sources.inject(spread, amounts)
    assert hc.dot(spread, u) == pytest.approx(np.vdot(amounts, sources.sample(u)))


def test_reductions_are_exact(grid):
    u, values = random_field(grid)
    assert hc.sum(u) == math.fsum(values.ravel())
    assert (hc.min(u), hc.max(u)) == (values.min(), values.max())
    assert hc.norm(u) == math.sqrt(math.fsum(values.ravel() ** 2))
    big, values = random_field(grid, dtype="uint64", components=2)
    assert hc.max(big, 1) == int(values[..., 1].max()) > 2**63


def test_the_solver_finds_a_parabola_through_a_material(grid):
    u, f, beta = (hc.Field(grid, name) for name in ("u", "f", "beta"))
    beta.fill(2)
    f.fill(4)
    solver = hc.PoissonSolver(grid)
    with pytest.raises(hc.Unbalanced) as refusal:
        solver.solve(u, f, beta=beta)
    assert refusal.value.imbalance == pytest.approx(4)
    u.set_boundary(hc.neumann(2), "z_upper")
    assert solver.solve(u, f, beta=beta, tolerance=1e-13).relative_residual < 1e-13
    parabola = whole_mesh(u)[2] ** 2
    assert_holds(u, parabola - parabola.mean(), 1e-10)


def test_resampling_keeps_the_integral(grid):
    u, values = random_field(grid)
    fine = hc.Field(hc.Grid((24, 20, 16), upper=(3, 2, 1), periodic=grid.periodic), "fine")
    hc.resample(u, fine)
    assert hc.sum(fine) / 8 == pytest.approx(values.sum())


def test_ranks_may_drop_grids_and_solvers_at_different_times(grid):
    """Kept for good, their communicators would be more than MPICH's 2048."""
    late = []
    for n in range(400):
        made = hc.Grid(8)
        if n % 7 == grid.rank:
            late = [*late[-2:], made]
        hc.PoissonSolver(made)
        if n % 50 == grid.rank:
            gc.collect()
    assert made.size == grid.size and all(kept.cells == (8, 8, 8) for kept in late)
