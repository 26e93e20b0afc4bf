"""Fields, and their values as numpy arrays."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import (
    Array,
    Doubles,
    converted,
    place_among,
    read_only,
    small,
    spread,
    texts,
    three,
)
from ._errors import Error, mistake
from ._grid import Box, Corners, Grid, as_box
from ._lending import lent

if TYPE_CHECKING:
    from ._walls import Condition, Wall

Location = Literal["cell", "x_face", "y_face", "z_face", "x_edge", "y_edge", "z_edge", "node"]
Component = int | str | None


class Field:
    """Values on a grid. All start at 0, and all walls as `neumann(0)`. Collective.

    Its arrays are indexed `[k, j, i]`, that is along z, y and x, as in the files. Where it has
    several components, they are a fourth index.

    Args:
        grid: Where it lives.
        name: For files and messages.
        dtype: float64, float32, complex128, complex64, or an integer of 8, 32 or 64 bits.
        halo: How far a kernel may read from its point: one number, or one for each axis.
        location: Where on a cell the values sit.
        components: How many values each point has, or their names.
    """

    def __init__(
        self,
        grid: Grid,
        name: str,
        dtype: DTypeLike = np.float64,
        *,
        halo: Sequence[int] | int = 1,
        location: Location = "cell",
        components: Sequence[str] | int = 1,
    ) -> None:
        if not isinstance(grid, Grid) or not isinstance(name, str):
            raise Error(f"a field needs a Grid and a name, but got {grid!r} and {name!r}")
        names = texts("components", components) if isinstance(components, Iterable) else []
        self.grid: Grid = grid
        """Where it lives."""
        self.name: str = name
        """For files and messages."""
        self.dtype: np.dtype[Any] = np.dtype(np.dtype(dtype).name)
        """The type of its values."""
        self.halo: tuple[int, ...] = three("halo", halo, small)
        """The layers of ghosts along x, y and z."""
        self.location: Location = location
        """Where on a cell the values sit."""
        self.components: int = len(names) or small("components", components)
        """How many values each point has."""
        self.component_names: tuple[str, ...] = tuple(names)
        """Empty unless it was made with some."""
        grid._meet("hc.Field")
        self._compares_walls = True
        self._handle = _core.make_field(
            grid._handle,
            name,
            place_among("a field's dtype", self.dtype.name, _core.type_names),
            self.halo,
            place_among("location", location, _core.location_names),
            self.components,
            names,
        )
        self.domain: Box = as_box(self._handle.domain())
        """The global indices of all values."""
        self.block: Box = as_box(self._handle.block())
        """The global indices of the values that this rank stores."""
        # Fields of one kind share a kernel's trace. It is an object, since those hash fastest.
        traits = (self.dtype, self.halo, location, self.components, self.component_names)
        self._kind = grid._kinds.setdefault(traits, object())

    def like(self, name: str) -> Field:
        """A new field with the same options and walls, and values of 0. Collective."""
        self.grid._meet("like")
        other = Field.__new__(Field)
        vars(other).update(vars(self), name=name, _handle=self._handle.like(name))
        return other

    @property
    def shape(self) -> tuple[int, ...]:
        """That of an array of the whole field."""
        return self._shape_of(self.domain)

    @property
    def coordinates(self) -> tuple[Doubles, ...]:
        """Those of all its values along x, y and z, by global index."""
        return tuple(self._handle.coordinates(axis) for axis in range(3))

    @property
    def mesh(self) -> tuple[Doubles, ...]:
        """x, y and z of this rank's values, as arrays that broadcast to `[k, j, i]`."""
        (x, y, z), (k, j, i) = self.coordinates, self.block.slices
        return x[None, None, i], y[None, j, None], z[k, None, None]

    @property
    def array(self) -> Array:
        """This rank's values, read-only. Not collective.

        On a CPU it is a view: it shows later writes, and goes along with the values in a
        `swap_values`. On a GPU it is a copy. To keep the values, take `array.copy()`.
        """
        return read_only(self._copy()) if _core.on_device() else self._view(self._handle.memory())

    @contextlib.contextmanager
    def modify(self) -> Iterator[Array]:
        """Gives this rank's values to change: `with u.modify() as a:`.

        Collective, without communication. Write to the array only inside the block, and make no
        other call on the field there: on a GPU the array is a copy that goes back at the end.
        """
        scope = self._handle.open_for_writing()
        on_device = _core.on_device()
        values = self._copy() if on_device else self._view(self._handle.writable_memory())
        try:
            with lent(values) as array:
                yield array
        finally:
            del scope
            self._handle.copy_from(values) if on_device else self._handle.after_write()

    def fill(
        self, given: ArrayLike | Field | Callable[..., Any], component: Component = None
    ) -> None:
        """Sets all values, or those of one component. Collective.

        Args:
            given: A number, or one for each component; an array of the whole field, on every
                rank; another field of the same shape; or a function of x, y and z. That is
                compiled as a [kernel][halocart.kernel] is, and may return a value for each
                component.
            component: Its number or name.
        """
        chosen = self._number_of(component)
        what = f"the values for '{self.name}'"
        shape = self.shape if chosen < 0 else self.domain.shape
        if isinstance(given, Field):
            if (given.grid, given.location, given.shape) != (self.grid, self.location, shape):
                raise Error(f"{what} need its grid, location and components, but got {given!r}")
            values = self.grid._agree("fill", lambda: converted(what, given.array, self.dtype))
        elif callable(given):
            from ._kernel import fill_by_kernel

            return fill_by_kernel(self, given, chosen)
        else:
            values = self.grid._agree("fill", lambda: converted(what, given, self.dtype))
            self.grid._meet("fill", np.array(values.shape), values)
            if chosen < 0 and values.shape in ((), self.shape[3:]):
                return self._handle.fill_with(np.array(spread(what, values, (self.components,))))
            if values.ndim not in (0, len(shape)):
                raise Error(f"{what} must have the shape {shape}, but got {values.shape}")
            values = spread(what, values, shape)[self.block.slices]
        with self.modify() as own:
            (own if chosen < 0 or self.components == 1 else own[..., chosen])[...] = values

    def set_boundary(
        self, condition: Condition, wall: Wall = "all", component: Component = None
    ) -> None:
        """Sets `dirichlet(g)`, `neumann(g)`, `robin(a, b, g)` or `custom(kernel)`. Collective.

        Args:
            condition: What holds on the wall.
            wall: One from "x_lower" to "z_upper", or all of those that the grid has.
            component: Its number or name. The default is all.
        """
        from ._walls import set_wall

        set_wall(self, condition, wall, self._number_of(component))

    def gather(self, box: Corners | None = None, root: int = 0) -> Array | None:
        """A copy of all values, or those in a box, on rank `root`. Others get None. Collective."""
        self.grid._meet("gather")
        chosen = self.domain if box is None else as_box(box)
        values = self._handle.gather(chosen, small("root", root))
        if self.grid.rank != root:
            return None
        by_component = values.view(self.dtype).reshape(self.components, *chosen.shape)
        return np.moveaxis(by_component, 0, -1).reshape(self._shape_of(chosen))

    def scatter(self, values: ArrayLike | None, root: int = 0) -> None:
        """Sets the whole field from an array, which only rank `root` needs to give. Collective."""

        def by_component() -> Array:
            if self.grid.rank != root:
                return np.empty(0, self.dtype)
            what = f"the values for '{self.name}'"
            array = converted(what, [] if values is None else values, self.dtype)
            if array.shape != self.shape:
                raise Error(f"{what} must have the shape {self.shape}, but got {array.shape}")
            return np.ascontiguousarray(np.moveaxis(array.reshape(*self.domain.shape, -1), -1, 0))

        self._handle.scatter(self.grid._agree("scatter", by_component), small("root", root))

    def _shape_of(self, box: Box) -> tuple[int, ...]:
        return box.shape if self.components == 1 else (*box.shape, self.components)

    def _view(self, memory: Array) -> Array:
        shape = self._shape_of(self.block)
        x, y, z, c = (step * self.dtype.itemsize for step in self._handle.strides())
        return np.ndarray(shape, self.dtype, memory.data, strides=(z, y, x, c)[: len(shape)])

    def _copy(self) -> Array:
        values = np.empty(self._shape_of(self.block), self.dtype)
        self._handle.copy_to(values)
        return values

    def _number_of(self, component: Component) -> int:
        """-1 stands for all."""
        if component is None:
            return -1
        if isinstance(component, str) and component in self.component_names:
            return self.component_names.index(component)
        if isinstance(component, int | np.integer) and 0 <= component < self.components:
            return int(component)
        known = ", ".join(self.component_names) or f"0 to {self.components - 1}"
        raise Error(f"field '{self.name}' has no component {component!r}; it has {known}")

    def __call__(self, *offsets: int) -> NoReturn:
        raise mistake(f"a kernel can read field '{self.name}' only as one of its own arguments")

    def __array__(self, *options: object, **named: object) -> NoReturn:
        raise Error(f"field '{self.name}' is no array; use its .array or gather(), or hc.sum")

    def __reduce__(self) -> NoReturn:
        raise copy.Error(f"to copy field '{self.name}', make one with like() and fill() that")

    def __repr__(self) -> str:
        return f"<halocart.Field {self.name!r} of {self.shape} {self.dtype} at {self.location}>"


def field_list(given: Field | Iterable[Field]) -> list[Field]:
    fields = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(field, Field) for field in fields):
        raise Error(f"this needs a Field or a list of them, but got {given!r}")
    return fields


def handles(given: Field | Iterable[Field]) -> list[_core.Field]:
    return [field._handle for field in field_list(given)]


def as_given(given: Field | Iterable[Field]) -> Field | list[Field]:
    return given if isinstance(given, Field) else field_list(given)


def met_for(call: str, given: Field | Iterable[Field]) -> list[_core.Field]:
    """The handles, once all ranks are in the call."""
    fields = field_list(given)
    if fields:
        fields[0].grid._meet(call)
    return handles(fields)


def handle_or_none(given: Field | None) -> _core.Field | None:
    return None if given is None else handles([given])[0]


def swap_values(a: Field, b: Field) -> None:
    """Exchanges the values of two like fields without copying. Names and walls stay.

    Collective, without communication.
    """
    a._handle.swap_values(b._handle)


def resample(source: Field, target: Field) -> None:
    """Sets `target` from a field on another grid over the same domain, and keeps the integral.

    Both have the same type, location and components. Collective.
    """
    old, new = met_for("hc.resample", [source, target])
    old.resample_into(new)
