"""pystencils on threads, and for the lattice lbmpy, which is built on it."""

import time
from typing import Any

import lbmpy
import numpy as np
import pystencils as ps
from numpy.typing import NDArray
from problem import OMEGA, Problem
from pystencils.jit.cpu import CpuJit, GccInfo

STENCIL = lbmpy.LBStencil(lbmpy.Stencil.D3Q19)


def padded(problem: Problem, components: int) -> NDArray[Any]:
    """Indexed by component, z, y and x. Each row's first inner value starts a cache line."""
    size = problem.n + 2 * problem.radius
    line = 64 // problem.dtype.itemsize
    row = (-(-size // line) | 1) * line
    memory = np.ones(components * size * size * row + line, problem.dtype)
    skipped = -(memory.ctypes.data // problem.dtype.itemsize + problem.radius) % line
    return memory[skipped : skipped - line].reshape(components, size, size, row)[..., :size]


def scalar_step(problem: Problem, fields: dict[str, Any]) -> ps.Assignment:
    u, other = fields["u"], fields["other"]

    def ring(r: int) -> Any:  # noqa: ANN401
        return sum(u.neighbor(axis, d) for axis in range(3) for d in (-r, r))

    speed = fields["c"].center if "c" in fields else None
    return ps.Assignment(other.center, problem.update(u.center, ring, other.center, speed))


def lattice_step(fields: dict[str, Any]) -> ps.AssignmentCollection:
    return lbmpy.create_lb_update_rule(
        lbm_config=lbmpy.LBMConfig(
            stencil=STENCIL,
            method=lbmpy.Method.SRT,
            relaxation_rate=OMEGA,
            compressible=True,
            zero_centered=False,
            continuous_equilibrium=False,
        ),
        lbm_optimisation=lbmpy.LBMOptimisation(
            cse_global=True, symbolic_field=fields["u"], symbolic_temporary_field=fields["other"]
        ),
    )


def compiled(step: Any, problem: Problem, streams: bool, rows: int | None) -> Any:  # noqa: ANN401
    config = ps.CreateKernelConfig(
        target=ps.Target.CurrentCPU, default_dtype=problem.dtype, ghost_layers=problem.radius
    )
    # Or the system's numpy, whose headers lie among Python's, would hide this one.
    config.jit = CpuJit(GccInfo(extra_cxxflags=[f"-I{np.get_include()}"]))
    config.cpu.openmp.enable = True
    config.cpu.vectorize.enable = True
    config.cpu.vectorize.assume_aligned = True
    config.cpu.vectorize.assume_inner_stride_one = True
    config.cpu.vectorize.use_nontemporal_stores = streams
    if rows:
        config.cpu.loop_blocking = (None, rows, None)
    return ps.create_kernel(step, config).compile()


def main() -> None:
    problem = Problem()
    lattice = problem.work == "lattice"
    inner = (slice(problem.radius, -problem.radius),) * 3
    weights = (
        [float(w) for w in lbmpy.maxwellian_equilibrium.get_weights(STENCIL)] if lattice else [1]
    )
    arrays = {}
    for name in ("u", "other", "c") if problem.work == "wave" else ("u", "other"):
        array = padded(problem, len(weights))
        array[:, *inner] = problem.speed() if name == "c" else problem.initial()
        array *= np.reshape(weights, (-1, 1, 1, 1))
        arrays[name] = array.T if lattice else array[0].T
    fields = {
        name: ps.Field.create_from_numpy_array(name, array, index_dimensions=int(lattice))
        for name, array in arrays.items()
    }
    step = lattice_step(fields) if lattice else scalar_step(problem, fields)
    settings = [(streams, rows) for streams in (True, False) for rows in (None, 16, 48)]
    kernels = [compiled(step, problem, *setting) for setting in settings]

    def run(setting: int) -> float:
        start = time.perf_counter()
        for _ in range(problem.steps):
            kernels[setting](**arrays)
            arrays["u"], arrays["other"] = arrays["other"], arrays["u"]
        return time.perf_counter() - start

    def field() -> NDArray[Any]:
        u = arrays["u"].T
        return (u.sum(axis=0, dtype=np.float64) if lattice else u)[inner]

    names = [f"{rows or 'all'} rows{', streamed' * streams}" for streams, rows in settings]
    problem.serve(names, run, field)


if __name__ == "__main__":
    main()
