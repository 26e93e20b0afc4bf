"""Particles in the flow app, the tool, VTK and the plasma example."""

import h5py
import numpy as np
import pytest
from launch import App, expect_refused, files_in, is_sound, launch, optimised_only, refusal, tool
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

POINTS = [[0.3, 0.1, 0.5], [0.5, 0.5, 0], [0.99, 0.7, 1], [0, 0.25, 0.25]]
CONFIG = """
grid = { cells = [12, 12, 1], periodic = [true, true, true] }
time = { steps = 8, dt = 0.01 }
output = { checkpoint_every = 4, snapshot_every = 4 }
[flow]
viscosity = 0
force = [0, 2, 0]
initial.u = 3
"""
TRACERS = f"flow.tracers={POINTS}"
LAST = "checkpoint_000000008.h5"


@pytest.fixture
def flow(tmp_path):
    return App("flow", tmp_path, CONFIG)


def tracers_in(path):
    with h5py.File(path) as file:
        return {name: column[:] for name, column in file["particles/tracers"].items()}


def positions_in(path):
    tracers = tracers_in(path)
    return np.transpose([tracers[axis] for axis in "xyz"])


def test_tracers_follow_a_falling_fluid_through_the_seams_and_vtk_shows_them(flow):
    output = flow.run(TRACERS, ranks=4)
    expected = (np.array(POINTS) + [3 * 0.08, 0.08**2, 0]) % 1
    assert positions_in(output / LAST) == pytest.approx(expected, abs=1e-14)
    assert is_sound(output / LAST) and is_sound(output / "snapshot_000000008.h5")
    reader = vtkXdmfReader()
    reader.SetFileName(str(output / "snapshots.xdmf"))
    reader.UpdateInformation()
    reader.UpdateTimeStep(0.08)
    blocks = reader.GetOutputDataObject(0)
    cloud = blocks.GetBlock(blocks.GetNumberOfBlocks() - 1)
    assert vtk_to_numpy(cloud.GetPoints().GetData()) == pytest.approx(expected, abs=1e-6)
    assert list(vtk_to_numpy(cloud.GetPointData().GetArray("id"))) == [0, 1, 2, 3]
    assert vtk_to_numpy(cloud.GetPointData().GetArray("v")) == pytest.approx(0.16)


def test_a_run_has_the_same_bytes_on_any_split_and_across_a_restart(flow):
    (flow.directory / "points.csv").write_text(
        "x,y,z\n" + "".join(f"{x},{y},{z}\n" for x, y, z in POINTS)
    )
    changes = ["flow.tracers=points.csv", "flow.initial.v=sin(2*pi*x)"]
    whole = flow.run(*changes, output="whole")
    flow.run(*changes, "time.steps=4", ranks=6)
    assert files_in(
        flow.run(*changes, "output.asynchronous=true", "--restart", ranks=2)
    ) == files_in(whole)
    regrid = ["grid.cells=[16,16,1]", "--restart", whole / LAST, "--regrid"]
    finer = flow.run(*changes, *regrid, output="finer")
    assert np.array_equal(positions_in(finer / LAST), positions_in(whole / LAST))


def test_tracers_can_join_a_flow_that_is_under_way(flow):
    flow.run("time.steps=4")
    assert "has no particles 'tracers'" in refusal(flow.attempt(TRACERS, "--restart", ranks=2), 1)
    output = flow.run(TRACERS, "--restart", "--allow-changes", ranks=2)
    expected = (np.array(POINTS) + [3 * 0.04, 0.08**2 - 0.04**2, 0]) % 1
    assert positions_in(output / LAST) == pytest.approx(expected, abs=1e-14)


def test_a_tracer_that_leaves_with_the_fluid_is_counted(flow):
    walls = ["grid.periodic=[false,true,true]", "boundary.all={velocity=[1,0,0]}"]
    output = flow.run(TRACERS, *walls, "flow.viscosity=0.05", "flow.initial.u=1", ranks=2)
    assert list(tracers_in(output / LAST)["id"]) == [0, 1, 3]
    assert "particles tracers: 3, and 1 lost" in tool(output, "inspect", LAST, ranks=2).stdout
    mistakes = {
        "flow.tracers=[[0,0,0],[2,0,0]]": "has point 1 at (2, 0, 0), outside",
        "flow.tracers=none.csv": "none.csv",
    }
    expect_refused(flow, mistakes, walls[0])


def test_a_tracer_on_a_wall_stops_with_that_wall(flow):
    lid = [
        "grid.periodic=[true,false,true]",
        "flow.viscosity=0.01",
        "flow.tracers=[[0.5,1.00000000001,0]]",
    ]
    flow.run(*lid, "boundary.y_upper.velocity=[1,0,0]", "time.steps=4")
    output = flow.run(*lid, "--restart", "--allow-changes")
    assert positions_in(output / LAST)[0] == pytest.approx([0.54, 1, 0], abs=1e-14)


def test_the_tool_compares_and_verifies_particles(flow):
    first = flow.run(TRACERS) / LAST
    moved = flow.run(TRACERS.replace("0.99", "0.98"), output="moved") / LAST
    fewer = flow.run("flow.tracers=[]", output="fewer") / LAST
    assert "tracers: equal" in tool(flow.directory, "diff", first, first).stdout
    result = tool(flow.directory, "diff", first, moved, ranks=3)
    assert (
        result.returncode == 1
        and "tracers.x: 1 of 4" in result.stdout
        and "at id 2" in result.stdout
    )
    assert tool(flow.directory, "diff", first, moved, "--tolerance", 0.02).returncode == 0
    assert "and 0 particles" in tool(flow.directory, "diff", first, fewer).stdout
    with h5py.File(first, "r+") as file:
        file["particles/tracers/y"][1] = 0.4
    assert tool(flow.directory, "verify", first).returncode == 1 and not is_sound(first)
    flow.run(TRACERS, "--restart")
    assert "Passing over a checkpoint" in flow.printed and is_sound(first)


def plasma(directory, ranks, *arguments):
    result = launch(directory, ranks, "bin/example-plasma", *arguments)
    assert result.returncode == 0, result.stderr
    return np.loadtxt(result.stdout.splitlines(), delimiter=",", skiprows=1).T[1:]


@optimised_only
def test_a_plasma_oscillates_at_its_frequency(tmp_path):
    time, energy = plasma(tmp_path, 1, "0")
    level = energy - energy.max() / 2
    before = np.flatnonzero(level[:-1] * level[1:] < 0)
    crossings = time[before] + 0.1 * level[before] / (level[before] - level[before + 1])
    assert np.pi / 2 / np.diff(crossings).mean() == pytest.approx(1, rel=0.01)


@optimised_only
def test_two_streams_grow_at_their_rate_on_any_split(tmp_path):
    time, energy = plasma(tmp_path, 1)
    rate = np.polyfit(time[time > 15], np.log(energy[time > 15]) / 2, 1)[0]
    assert rate == pytest.approx(8**-0.5, rel=0.05)
    assert np.array_equal(plasma(tmp_path, 3)[1], energy)
