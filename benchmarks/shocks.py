"""What halocart-euler is compared with, by validate.py and by the tests."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def sod_density(x: Array, time: float) -> Array:
    """The exact one, from the pressure and velocity between the waves (Toro, 2009, test 1)."""
    pressure, velocity, sound = 0.30313018, 0.92745262, np.sqrt(1.4)
    speed = (x - 0.5) / time
    fan = np.clip((5 - speed / sound) / 6, pressure ** (1 / 7), 1) ** 5
    shocked = 0.125 * (6 * pressure + 0.1) / (pressure + 0.6)
    shock_speed = velocity / (1 - 0.125 / shocked)
    return np.select([speed < velocity, speed < shock_speed], [fan, shocked], 0.125)


def sedov_radius(time: float) -> float:
    """For an energy and a density of 1, and gamma = 1.4."""
    return float(1.0328 * time**0.4)


def blast_radii(density: Array, side: float) -> tuple[float, float]:
    """Where the mean density over a sphere around the corner peaks, and where it is half way up."""
    cells = len(density)
    shells = np.linalg.norm(np.indices(density.shape) + 0.5, axis=0).astype(int).ravel()
    mean = np.bincount(shells, density.ravel())[:cells] / np.bincount(shells)[:cells]
    radii = (np.arange(cells) + 0.5) * side / cells
    top = int(mean.argmax())
    a, b, _ = np.polyfit(radii[top - 1 : top + 2], mean[top - 1 : top + 2], 2)
    half = np.interp((mean[top] + 1) / 2, mean[top:][::-1], radii[top:][::-1])
    return float(-b / (2 * a)), float(half)
