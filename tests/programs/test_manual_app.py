"""The app of docs/writing-an-app.md does what that page says."""

import pytest
from launch import SOURCE, App, files_in, last_state, rows_of


@pytest.fixture
def plate(tmp_path):
    app = App("plate", tmp_path, (SOURCE / "examples/manual_app.toml").read_text())
    app.program = "bin/example-manual-app"
    return app


def test_a_cooled_wall_gives_the_steady_profile_of_newtons_law(plate):
    rod = ["grid.cells=[4,1,1]", "grid.upper=[2,9,9]", "plate.heaters=[]"]
    output = plate.run(*rod, "boundary.x_lower.dirichlet=110", "time.end=60")
    temperature, _, (_, _, x) = last_state(output, "temperature")
    # The flux 0.5 * 40 through the rod is the 2 * (30 - 20) that its end gives to the air.
    assert temperature == pytest.approx(110 - 40 * x, rel=1e-12)


def test_insulated_walls_keep_the_heat_that_was_supplied(plate):
    insulated = ["boundary={}", "plate.cooling={}", "plate.initial=0", "grid.cells=[8,4,2]"]
    heater = 'plate.heaters=[{position=[1,0.4,0.1], power="2*t"}]'
    output = plate.run(*insulated, heater, "time.steps=10", "time.dt=0.01")
    _, time, heat, supplied = rows_of(output / "history.csv")[-1]
    # Each step takes the power at its start: the sum of 2 n dt^2 for n from 0 to 9.
    assert [heat, supplied] == pytest.approx([time * (time - 0.01)] * 2, rel=1e-13)


def test_a_restart_on_other_ranks_gives_the_same_bytes(plate):
    small = ["grid.cells=[8,4,2]", "output.history_every=5", "output.keep=1"]
    whole = plate.run(*small, "time.steps=20", output="whole")
    plate.run(*small, "time.steps=7")
    assert files_in(plate.run(*small, "time.steps=20", "--restart", ranks=2)) == files_in(whole)
