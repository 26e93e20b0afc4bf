"""Snapshots, as h5py and VTK see them."""

import h5py
import numpy as np
import pytest
from launch import App, files_in, is_sound, launch
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

AWKWARD = "a<b & \"c\", 'é'"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    directory = tmp_path_factory.mktemp("snapshots")
    result = launch(directory, 4, "tests/scenarios", "snapshots")
    assert result.returncode == 0, result.stderr
    return directory


def seen_by_vtk(index, time):
    """For each array, its values (z, y, x, component) and their coordinates x, y, z."""
    reader = vtkXdmfReader()
    reader.SetFileName(str(index))
    reader.UpdateInformation()
    reader.UpdateTimeStep(time)
    data = reader.GetOutputDataObject(0)
    meshes = [data]
    if data.IsA("vtkMultiBlockDataSet"):
        meshes = [data.GetBlock(n) for n in range(data.GetNumberOfBlocks())]
    arrays = {}
    for mesh in meshes:
        nodes = [vtk_to_numpy(getattr(mesh, f"Get{axis}Coordinates")()).copy() for axis in "XYZ"]
        centres = [(faces[1:] + faces[:-1]) / 2 for faces in nodes]
        for values, at in ((mesh.GetPointData(), nodes), (mesh.GetCellData(), centres)):
            for array in map(values.GetArray, range(values.GetNumberOfArrays())):
                assert array.GetNumberOfTuples() == np.prod([len(along) for along in at])
                shape = (*map(len, at[::-1]), array.GetNumberOfComponents())
                arrays[array.GetName()] = vtk_to_numpy(array).reshape(shape).copy(), at
    for name in [name[:-3] for name in arrays if name.endswith("[0]")]:
        parts = [arrays.pop(key) for key in sorted(arrays) if key.startswith(f"{name}[")]
        arrays[name] = np.concatenate([values for values, _ in parts], axis=3), parts[0][1]
    return arrays


def ramp(x, y, z, components):
    z, y, x, c = np.meshgrid(z, y, x, range(components), indexing="ij")
    return (c + 1) * (1 + x + 10 * y + 100 * z)


@pytest.mark.parametrize(
    "series, centres, nodes",
    [
        (
            "all",
            [[2, 4, 6, 8, 10], [2.5, 3.5, 4.5, 5.5], [-2.5, -1, 2]],
            [[1, 3, 5, 7, 9, 11], [2, 3, 4, 5], [-3, -2, 0, 4]],
        ),
        ("sparse", [[2, 6, 10], [2.5, 5.5], [-2.5, 2]], [[1, 5, 9], [2, 5], [-3, 0]]),
        (
            "slice",
            [[2, 4, 6, 8, 10], [4.5], [-2.5, -1, 2]],
            [[1, 3, 5, 7, 9, 11], [4], [-3, -2, 0, 4]],
        ),
    ],
)
def test_every_value_shows_at_its_position(written, series, centres, nodes):
    # The axes on which each field sits on faces, its components, and its factor.
    fields = {
        AWKWARD: ("", 1, 11),
        "face": ("x", 1, 1),
        "vector": ("xyz", 3, 1),
        "five": ("xz", 5, 1),
        "six": ("", 6, 1),
        "nine": ("", 9, 1),
        "wave.re": ("", 2, 1),
        "wave.im": ("", 2, -1),
        "whole": ("xyz", 1, 1),
        "wide": ("xyz", 1, 2.0**53),
    }
    arrays = seen_by_vtk(written / series / "snapshots.xdmf", 1.25)
    assert sorted(arrays) == sorted(fields)
    path = written / series / "snapshot_000000010.h5"
    assert is_sound(path)
    with h5py.File(path) as file:
        assert file["fields/vector"].dtype == (np.float32 if series == "sparse" else np.float64)
        for name, (faces, components, factor) in fields.items():
            at = [(nodes if axis in faces else centres)[n] for n, axis in enumerate("xyz")]
            expected = factor * (ramp(*at, components) + 1000 * (name == "wide"))
            values, seen_at = arrays[name]
            assert [list(along) for along in seen_at] == at, name
            assert np.array_equal(values, expected), name

            dataset = file["fields"][name]
            coordinates = file["coordinates"][dataset.attrs["location"]]
            assert [list(coordinates[axis]) for axis in "xyz"] == at
            assert np.array_equal(dataset[...].reshape(expected.shape), expected)


def test_each_time_of_a_lone_field_has_its_own_values(written):
    for time, factor in ((0, 1), (1.25, 11)):
        values, at = seen_by_vtk(written / "alone/snapshots.xdmf", time)[AWKWARD]
        assert np.array_equal(values, factor * ramp(*at, 1))


@pytest.fixture
def heat(tmp_path):
    config = """
        grid.cells = [7, 5, 4]
        time = { steps = 20, dt = 0.001 }
        heat = { diffusivity = 1, initial = "x * y + z" }
        [output]
        checkpoint_every = 5
        keep = 0
        snapshot_every = 4
        snapshot_slice = { z = 0.3 }
        snapshot_stride = [3, 1, 1]
        snapshot_precision = "single"
        hints = { cb_nodes = 1, romio_cb_write = "enable" }
    """
    return App("heat", tmp_path, config)


def snapshots_in(directory):
    return {name: data for name, data in files_in(directory).items() if name.startswith("snap")}


def test_an_extended_run_has_the_snapshots_of_a_clean_one(heat):
    assert "snapshot_000000007.h5" in files_in(heat.run("time.steps=7", ranks=2))
    out = heat.run("--restart", ranks=3)
    assert snapshots_in(out) == snapshots_in(heat.run(output="clean"))
    values, _ = seen_by_vtk(out / "snapshots.xdmf", 0.02)["temperature"]
    with h5py.File(out / "checkpoint_000000020.h5") as file:
        assert np.array_equal(values[0, ..., 0], file["fields/temperature"][1, :, ::3].astype("f4"))


def test_a_restart_deletes_no_snapshot_that_it_will_not_take_again(heat):
    before = snapshots_in(heat.run())
    out = heat.run("--restart", "time.steps=22", "output.snapshot_every=7")
    assert (out / "snapshot_000000020.h5").read_bytes() == before["snapshot_000000020.h5"]
    changed = ["time.steps=13", "heat.diffusivity=2", "--allow-changes"]
    heat.run("--restart", "out/checkpoint_000000010.h5", *changed)
    assert (out / "snapshot_000000012.h5.aside").read_bytes() == before["snapshot_000000012.h5"]
    index = (out / "snapshots.xdmf").read_text()
    assert [n for n in range(30) if f"snapshot_{n:09}" in index] == [0, 4, 8, 12, 13]
    heat.run("--overwrite", "output.snapshot_every=0")
    assert all(name.endswith(".aside") for name in snapshots_in(out))


def test_a_snapshot_survives_a_restart_from_it_or_with_other_options(heat):
    whole = "output={directory='out', snapshot_every=4, checkpoint_every=0}"
    first = heat.run(whole, "time.steps=7") / "snapshot_000000007.h5"
    last = heat.run(whole, "--restart", first) / "snapshot_000000020.h5"
    before = last.read_bytes()
    heat.run("--restart", last, "time.steps=24")
    assert first.exists() and last.read_bytes() == before
