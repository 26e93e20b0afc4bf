"""Fields with seeded values, and their comparison with arrays."""

import numpy as np

import halocart as hc


def random_field(grid, name="u", dtype="float64", seed=1, **options):
    """Returns the field, and the whole of it as an array."""
    field = hc.Field(grid, name, dtype, **options)
    draw = np.random.default_rng(seed)
    if field.dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = draw.integers(limits.min, limits.max, field.shape, dtype, endpoint=True)
    else:
        real, imaginary = draw.normal(size=(2, *field.shape))
        values = (real + 1j * imaginary if field.dtype.kind == "c" else real).astype(dtype)
    field.fill(values)
    return field, values


def assert_holds(field, expected, rtol=0.0):
    """All ranks come to the same verdict."""
    own = np.broadcast_to(expected, field.shape)[field.block.slices]
    if rtol:
        field.grid.agree(lambda: np.testing.assert_allclose(field.array, own, rtol, rtol))
    else:
        field.grid.agree(lambda: np.testing.assert_array_equal(field.array, own))


def whole_mesh(field):
    x, y, z = field.coordinates
    return x[None, None, :], y[None, :, None], z[:, None, None]
