"""Fields from the files that xarray and h5py write."""

import h5py
import numpy as np
import pytest
import xarray
from launch import App, attempt_each, last_state, refusal

CONFIG = """
grid = { cells = [6, 5, 4], upper = [60, 50, 40] }
time.steps = 0
heat = { diffusivity = 1, initial = "x + y * z" }
"""
CENTRES = {axis: 5 + 10.0 * np.arange(count) for axis, count in zip("zyx", (4, 5, 6), strict=True)}
VALUES = np.random.default_rng(1).uniform(281, 292, (4, 5, 6))
CUBE = xarray.DataArray(VALUES, coords=CENTRES, dims=list("zyx"), name="T")
PACKED = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 285, "_FillValue": -32768}


@pytest.fixture
def heat(tmp_path):
    return App("heat", tmp_path, CONFIG)


def load_each(heat, names, *changes, dataset="T", options=""):
    """Starts a run from each file. Returns its field, or else the message that refused it."""
    sources = [f"heat.initial={{file='{name}', dataset='{dataset}'{options}}}" for name in names]
    lines = [
        heat.words(source, *changes, "--overwrite", output=f"from {name}")
        for name, source in zip(names, sources, strict=True)
    ]
    return {
        name: refusal(result, 2)
        if result.returncode
        else last_state(heat.directory / f"from {name}", "temperature")[0]
        for name, result in zip(names, attempt_each(heat, lines, ranks=4), strict=True)
    }


def expect_messages(found, words):
    for name, part in words.items():
        assert isinstance(found[name], str) and part in found[name], (name, found[name])


def test_a_netcdf_file_gives_what_xarray_gives(heat):
    falling = slice(None, None, -1)
    marked = CUBE.transpose("y", "x", "z").rename(x="a", y="b", z="c")
    for name, axis in zip("abc", "XYZ", strict=True):
        marked[name].attrs["axis"] = axis
    unsigned = {"dtype": "i1", "_Unsigned": "true", "scale_factor": 0.05, "add_offset": 280}
    files = {
        "plain": (CUBE, {}),
        "packed": (CUBE, PACKED | {"zlib": True, "chunksizes": (3, 2, 4)}),
        "unsigned": (CUBE, unsigned | {"_FillValue": 0}),
        "single": (CUBE, {"dtype": "f4"}),
        "falling": (CUBE.isel(z=falling, x=falling), {}),
        "turned": (CUBE.transpose("x", "y", "z").isel(y=falling), PACKED),
        "no coordinates": (CUBE.transpose("x", "z", "y").drop_vars(list("xyz")), {}),
        "one time": (CUBE.expand_dims(time=[3.0]), {}),
        "geographic": (CUBE.transpose("x", "y", "z").rename(x="lon", y="lat", z="depth"), {}),
        "marked": (marked, {}),
    }
    for name, (array, encoding) in files.items():
        array = array.copy()
        array.encoding = encoding
        array.to_netcdf(heat.directory / name, engine="netcdf4")
    names = {"lon": "x", "lat": "y", "depth": "z", "a": "x", "b": "y", "c": "z"}
    for name, values in load_each(heat, files).items():
        with xarray.open_dataset(heat.directory / name, engine="netcdf4") as file:
            array = file["T"].squeeze().rename({d: names[d] for d in file.dims if d in names})
            expected = array.sortby(list("xyz")).transpose("z", "y", "x").values
        # xarray unpacks into single precision.
        rtol = 1e-7 if "scale_factor" in files[name][1] else 0
        np.testing.assert_allclose(values, expected, rtol=rtol, err_msg=name)
        np.testing.assert_allclose(values, VALUES, atol=0.03, err_msg=name)


def test_a_netcdf_file_that_does_not_fit_is_refused_with_the_cause(heat):
    gap = CUBE.where(CUBE.x != 55)
    files = {
        "gap": (gap, {"encoding": {"T": PACKED}}, "values that are missing"),
        "marked gap": (gap.fillna(-999.9).assign_attrs(missing_value=-999.9), {}, "are missing"),
        "invalid": (CUBE.assign_attrs(valid_range=[0, 290]), {}, "outside its own valid range"),
        "times": (CUBE.expand_dims(time=[0, 1]), {}, "2 times along 'time'"),
        "kilometres": (CUBE.assign_coords(x=CUBE.x / 1000), {}, "at x = 0.015 where the grid"),
        "shuffled": (CUBE.isel(y=[0, 2, 1, 3, 4]), {}, "neither rise nor fall"),
        "swapped": (CUBE.rename(x="z", z="x"), {}, "(4, 5, 6) along (x, y, z)"),
        "classic": (CUBE, {"format": "NETCDF3_CLASSIC"}, "nccopy -k nc4"),
    }
    for name, (array, options, _) in files.items():
        array.to_netcdf(heat.directory / name, engine="netcdf4", **options)
    expect_messages(load_each(heat, files), {name: case[2] for name, case in files.items()})
    unchecked = load_each(heat, ["kilometres"], options=", check_coordinates=false")
    assert np.array_equal(unchecked["kilometres"], VALUES)


def test_an_hdf5_file_gives_what_h5py_gives(heat):
    def new(name, **options):
        return h5py.File(heat.directory / name, "w", **options)

    with new("holes") as file:
        data = file.create_dataset("T", VALUES.shape, "f8", chunks=(2, 2, 2), fillvalue=2000)
        data[:2, 1:4] = VALUES[:2, 1:4]
    with new("big end") as file:
        file.create_dataset("T", data=VALUES, dtype=">f4", compression="gzip", shuffle=True)
    with new("batch") as file:
        file["T"] = VALUES[np.newaxis]
    with new("mask") as file:
        file["T"] = VALUES > 285
    with new("latest", libver="latest") as file:
        file.create_dataset("T", data=VALUES, chunks=(2, 2, 2), compression="gzip")
    with new("virtual") as file:
        layout = h5py.VirtualLayout(VALUES.shape, "f8")
        layout[:2] = h5py.VirtualSource("batch", "T", (1, *VALUES.shape))[0, 2:]
        layout[2:] = h5py.VirtualSource("holes", "T", VALUES.shape)[:2]
        file.create_virtual_dataset("T", layout)
    names = ["holes", "big end", "batch", "mask", "latest", "virtual"]
    for name, values in load_each(heat, names).items():
        with h5py.File(heat.directory / name) as file:
            assert np.array_equal(values, file["T"][...].squeeze()), name

    with new("flat") as file:
        file["T"] = VALUES[0]
    assert np.array_equal(load_each(heat, ["flat"], "grid.cells=[6,5,1]")["flat"], VALUES[:1])

    with new("empty") as file:
        file.create_dataset("T", VALUES.shape, "f8")
    with new("lzf") as file:
        file.create_dataset("T", data=VALUES, compression="lzf")
    with new("words") as file:
        file["T"] = VALUES.astype("S8")
    with new("other") as file:
        file["temp"] = VALUES
    (heat.directory / "holes").unlink()
    words = {
        "empty": "no value was ever written",
        "lzf": "the filter 'lzf'",
        "words": "does not hold numbers",
        "other": "at its top it has temp",
        "virtual": "its source 'holes' is missing",
        "flat": "needs (4, 5, 6)",
        "run.toml": "no HDF5 or NetCDF-4 file",
    }
    expect_messages(load_each(heat, words), words)


def test_a_checkpoint_serves_only_if_it_is_sound_and_of_this_grid(heat):
    grids = {"same": [], "wider": ["grid.upper=[60,50,80]"], "stretched": ["grid.y=50*s^2"]}
    attempt_each(heat, [heat.words(*changes, output=name) for name, changes in grids.items()])
    for name in grids:
        (heat.directory / name / "checkpoint_000000000.h5").rename(heat.directory / f"{name}.h5")
    with h5py.File(heat.directory / "same.h5") as file:
        values = file["fields/temperature"][...]
        place = file["fields/temperature"].id.get_offset()
    content = bytearray((heat.directory / "same.h5").read_bytes())
    content[place] ^= 1
    (heat.directory / "flipped.h5").write_bytes(content)
    words = {"wider.h5": "face 1 along z", "stretched.h5": "along y", "flipped.h5": "is damaged"}
    found = load_each(heat, ["same.h5", *words], dataset="fields/temperature")
    assert np.array_equal(found["same.h5"], values)
    expect_messages(found, words)


def test_a_dataset_of_another_shape_is_resampled_if_that_is_asked_for(heat):
    twice = xarray.DataArray(np.kron(VALUES, np.ones((2, 1, 3))), dims=list("zyx"), name="T")
    placed = twice.assign_coords(z=2.5 + 5 * np.arange(8), x=(0.5 + np.arange(18)) * 10 / 3)
    uneven = xarray.DataArray([1.0, 1, 4, 4], coords={"y": [4, 15, 25, 44]}, name="T")
    files = {
        "plain": twice,
        "turned": placed.transpose("x", "z", "y").isel(x=slice(None, None, -1)),
        "same": CUBE,
        "uneven": uneven,
        "wider": placed.assign_coords(x=placed.x * 2),
        "narrower": placed.assign_coords(x=placed.x / 2),
    }
    for name, array in files.items():
        array.to_netcdf(heat.directory / name)
    for name, values in {"bare": twice.values, "flat": twice.values[0]}.items():
        with h5py.File(heat.directory / name, "w") as file:
            file["T"] = values
    found = load_each(heat, [*files, "bare", "flat"], options=", resample=true")
    for name in ("plain", "turned", "bare"):
        assert found[name] == pytest.approx(VALUES, rel=1e-13), name
    assert np.array_equal(found["same"], VALUES)
    assert np.array_equal(found["uneven"], np.broadcast_to([[1], [1], [4], [4], [4]], VALUES.shape))
    expect_messages(
        found, {"wider": "and the grid's x from 0 to 60", "narrower": "runs from", "flat": "shape"}
    )
    expect_messages(load_each(heat, ["plain"]), {"plain": "set the option resample to true"})


def test_resampling_guesses_no_axis(heat):
    shapes = {"time row col": (1, 7, 9), "y i": (7, 9), "month lat lon": (12, 7, 9)}
    for name, shape in shapes.items():
        array = xarray.DataArray(np.ones(shape), dims=name.split(), name="T")
        array.to_netcdf(heat.directory / name)
    found = load_each(heat, shapes, options=", resample=true")
    expect_messages(found, dict.fromkeys(shapes, "name its dimensions x, y and z"))
    with h5py.File(heat.directory / "upright", "w") as file:
        file["T"] = np.ones((1, 7, 9))
    found = load_each(heat, ["upright"], "grid.cells=[6,1,4]", options=", resample=true")
    expect_messages(found, {"upright": "7 values along y, where the grid has one cell"})


def test_the_nodes_of_a_spectral_code_are_resampled_at_second_order_across_the_seam(heat):
    for count in (16, 32):
        x = 60 * np.arange(count) / count
        array = xarray.DataArray(np.sin(np.pi * x / 30), coords={"x": x}, name="T")
        array.to_netcdf(heat.directory / str(count))
    grid = ["grid.cells=[100,2,2]", "grid.periodic=[true,true,true]"]
    found = load_each(heat, ["16", "32"], *grid, options=", resample=true")
    exact = np.sin(2 * np.pi * (np.arange(100) + 0.5) / 100)
    errors = [abs(values - exact).max() for values in found.values()]
    assert errors[0] < 0.02 and errors[1] < errors[0] / 3
