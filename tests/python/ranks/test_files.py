"""Writing files, and `hc.open`."""

from pathlib import Path

import numpy as np
import pytest
from samples import assert_holds, random_field

import halocart as hc
from halocart import _core

TESTS = Path(__file__).resolve().parents[2]
POINTS = np.random.default_rng(3).random((50, 3)) * (3, 2, 1)
USER = {"n": 3, "dt": 0.5, "note": "é", "counts": [1, 2], "means": [1.0, 2.5], "none": []}


def on_root(grid, work):
    grid.agree(lambda: grid.rank == 0 and work())


def test_a_checkpoint_of_every_type_restarts_and_opens(grid, shared):
    made = [
        random_field(
            grid, dtype, dtype, n, components=1 + n % 2, location=_core.location_names[n % 8]
        )
        for n, dtype in enumerate(_core.type_names)
    ]
    path = shared / "a b" / "state.h5"
    given = USER | {"means": np.array([1, 2.5], "f4"), "n": np.int32(3)}
    hc.write_checkpoint(path, (field for field, _ in made), 7, 1.5, user=given)

    other = hc.read_grid(path, ranks=(grid.size, 1, 1))
    stored = hc.open(path)
    assert (stored.kind, stored.step, stored.time, stored.user) == ("checkpoint", 7, 1.5, USER)
    arrays = stored.to_xarray()
    for field, values in made:
        options = {"components": field.components, "location": field.location}
        loaded = hc.Field(other, field.name, field.dtype, **options)
        assert hc.read_checkpoint(path, loaded) == (7, 1.5, USER)
        assert_holds(loaded, values)
        assert stored[field.name].dtype == field.dtype
        assert np.array_equal(stored[field.name], values)
        array = arrays[field.name]
        for dimension, coordinates in zip(array.dims[2::-1], field.coordinates, strict=True):
            assert np.array_equal(array[dimension], coordinates)
    assert arrays["int64"].dims == ("z_face", "y", "x")


@pytest.mark.parametrize("interpolation", ["nearest", "linear", "cubic"])
def test_a_stored_probe_has_the_live_ones_bits(grid, shared, interpolation):
    u, _ = random_field(grid, dtype=complex, halo=2, components=2)
    u.set_boundary(hc.dirichlet(lambda x, y, z: x + 1j * y), "z_lower")
    u.set_boundary(hc.robin(1, 2, 3), "y_upper", 1)
    hc.write_checkpoint(shared / "u.h5", u)
    live = hc.Probes(grid, POINTS, interpolation=interpolation).sample(u)
    found = hc.open(shared / "u.h5").probe(POINTS, interpolation=interpolation)
    assert found.shape == (50, 2) and found.tobytes() == live.tobytes()


def test_a_flipped_bit_is_found(grid, shared):
    u, values = random_field(grid)
    path = shared / "u.h5"
    hc.write_checkpoint(path, u)

    def flip():
        content = bytearray(path.read_bytes())
        content[content.index(values[3].tobytes())] ^= 1
        path.write_bytes(content)

    on_root(grid, flip)
    with pytest.raises(hc.DamagedFile, match="'u' do not match"):
        hc.open(path)
    with pytest.raises(hc.DamagedFile):
        hc.read_checkpoint(path, u)
    assert (hc.open(path, verify=False)["u"] != values).sum() == 1


def test_a_series_has_the_snapshots_of_its_index(grid, shared):
    q = hc.Field(grid, "q", components=["a", "b"])
    snapshots = hc.Snapshots(shared, slice={"z": 0.3}, stride=(2, 1, 1), single_precision=True)
    for step in (0, 5, 10):
        q.fill([step, 1])
        assert snapshots.write(q, step, step / 10).name == f"snapshot_{step:09}.h5"
    series = hc.open(shared)
    assert series.times.tolist() == [0, 0.5, 1] and series[-1]["q"].shape == (1, 10, 6, 2)
    assert series.probe([(0.1, 1, 0.3)], interpolation="nearest")[:, 0, 0].tolist() == [0, 5, 10]
    array = hc.open(shared / "snapshots.xdmf").to_xarray()["q"].sel(q_component="a")
    assert array.dims == ("time", "z", "y", "x") and array.z.values.tolist() == [0.3125]
    assert array.mean(["x", "y", "z"]).values.tolist() == array.step.values.tolist() == [0, 5, 10]


@pytest.mark.parametrize("name", ["probes.csv", "probes.h5"])
def test_a_log_gives_back_what_was_sampled(grid, shared, name):
    (u, _), (psi, _) = random_field(grid, "-u:1"), random_field(grid, "psi", complex)
    probes, names = hc.Probes(grid, POINTS[:2]), ["a:b", 'left, "high"']
    with hc.ProbeLog(shared / name, probes, [u, psi], names=names) as log:
        log.write(0, 0.0)
        log.write(4, 0.1)
    stored = hc.open(shared / name)
    assert (stored.names, stored.steps.tolist(), stored.times[1]) == (names, [0, 4], 0.1)
    assert stored["-u:1"][1].tolist() == probes.sample(u).tolist()
    assert stored.to_xarray()["psi.im"].sel(probe="a:b")[0] == probes.sample(psi)[0].imag
    assert stored.points is None if name.endswith("csv") else (stored.points == POINTS[:2]).all()


def test_an_unfinished_log_says_so(grid, shared):
    log = hc.ProbeLog(shared / "p.h5", hc.Probes(grid, POINTS), hc.Field(grid, "u"))
    log.write(0, 0.0)
    with pytest.warns(UserWarning, match="has not ended"):
        hc.open(shared / "p.h5")
    on_root(grid, lambda: (shared / "p.csv").write_text("step,time,u:p\n0,0,1.25\n1,1,1.2"))
    with pytest.warns(UserWarning, match="unfinished"):
        assert hc.open(shared / "p.csv")["u"].tolist() == [[1.25]]


def test_the_runs_of_1_0_0_open_and_agree_with_their_logs():
    run = TESTS / "programs/runs_v1/heat"
    state, log = hc.open(run / "checkpoint_000000004.h5"), hc.open(run / "probes.h5")
    assert state.probe(log.points) == pytest.approx(log["temperature"][-1], rel=0.2)
    assert hc.open(run).steps.tolist() == [0, 4]
    assert hc.open(run / "history.csv").to_xarray().time[-1] == state.time == log.times[-1]
    for columns in hc.open(TESTS / "io/files/checkpoint_v2.h5").particles.values():
        assert (np.diff(columns["id"]) > 0).all() and len(columns["id"]) == len(columns["x"])


def test_a_dataset_is_read_into_a_component(grid, shared):
    u, values = random_field(grid)
    hc.write_checkpoint(shared / "u.h5", u)
    q = hc.Field(grid, "q", components=["a", "b"])
    hc.read_dataset(shared / "u.h5", "fields/u", q, component="b")
    assert_holds(q, np.stack([0 * values, values], axis=-1))


def test_what_cannot_be_opened_is_named(grid, shared):
    hc.write_checkpoint(shared / "two.h5", [hc.Field(grid, "u"), hc.Field(grid, "v")])
    on_root(grid, lambda: (shared / "other.csv").write_text("x,y\n1,2\n"))
    for call, words in [
        (lambda: hc.open(shared / "none.h5"), "none.h5.*No such file"),
        (lambda: hc.open(shared), "two.h5"),
        (lambda: hc.open(__file__), "test_files.py"),
        (lambda: hc.open(shared / "other.csv"), "step,time"),
        (lambda: hc.open(shared / "two.h5")["w"], "it has 'u', 'v'"),
        (lambda: hc.open(shared / "two.h5").probe(POINTS), "name one"),
        (lambda: hc.open(shared / "two.h5").probe([(0, 9, 0)], "u"), "outside"),
        (lambda: hc.write_checkpoint(shared / "x.h5", [], user={"a": [[1]]}), "flat list"),
    ]:
        with pytest.raises(hc.Error, match=words):
            call()
