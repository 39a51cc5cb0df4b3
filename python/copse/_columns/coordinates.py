"""Takes points in: as an array whose last axis has the coordinates, or as columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .arguments import Call, Key, OnDevice, Values

#: The core takes no more.
_MOST_AXES = 16


@dataclass(slots=True)
class Coordinates:
    key: Key
    axes: int
    #: That of the points, without their axes.
    shape: tuple[int, ...]
    #: Those of the axes, if they came from a table.
    names: tuple[str, ...]

    @property
    def given(self) -> tuple[list[Column], int]:
        """As the core takes them."""
        return self.key.columns, self.axes

    def check_order(self, name: str, names: tuple[str, ...], owner: str) -> None:
        """Axes are paired by position, which is a mistake if their names say otherwise."""
        if self.names != names and sorted(self.names) == sorted(names):
            raise UsageError(
                f"the {name} have the columns {list(self.names)}, but the {owner} had "
                f"{list(names)}; select them in that order, or to pair them by position, give a "
                "tuple of columns"
            )


def _is_written_out(values: Values) -> bool:
    if isinstance(values, tuple):
        return all(one is None or isinstance(one, Number) for one in values)
    return isinstance(values, list)


def rounded(values: Values, name: str, dtype: str | None) -> Values:
    """Floats that are written out take the index's type, as they take an array's in NumPy."""
    if not _is_written_out(values):
        return values
    try:
        array = np.asarray(values)
    except ValueError:
        raise UsageError(f"the {name} differ in their number of coordinates") from None
    if dtype and array.dtype == np.object_:
        floats = np.vectorize(isinstance, otypes=[bool], excluded={1})(array, float)
        array[floats] = array[floats].astype(dtype)
    return array.astype(dtype) if dtype and array.dtype.kind == "f" else array


def _split(values: Values, name: str) -> tuple[Values, Any]:
    """Whatever holds a column for each axis as a tuple of those, and their names."""
    if isinstance(values, np.ndarray):
        fields = values.dtype.names or ()
        return tuple(values[one] for one in fields) or values, fields
    if isinstance(values, Mapping):
        return tuple(values.values()), values.keys()
    if type(values).__name__ == "LazyFrame":
        raise WrongTypeError(f"the {name} are a LazyFrame; call its collect() first")
    if hasattr(type(values), "columns") and not isinstance(values, OnDevice):
        # In Arrow and in pandas, two columns may have one name.
        if hasattr(type(values), "column_names"):
            return tuple(values.columns), values.column_names
        if hasattr(type(values), "items"):
            return tuple(column for _, column in values.items()), values.columns
        return tuple(values[one] for one in values.columns), values.columns
    if type(getattr(values, "type", None)).__name__ == "FixedSizeListType":
        from pyarrow import compute

        return tuple(compute.list_element(values, i) for i in range(values.type.list_size)), ()
    if hasattr(type(values), "arr") and type(values.dtype).__name__ == "Array":
        return tuple(map(values.arr.get, range(values.dtype.size))), ()
    return values, ()


def _check_not_transposed(shape: tuple[int, ...], name: str, axes: int | None) -> None:
    allowed = range(1, _MOST_AXES + 1) if axes is None else (axes,)
    if len(shape) == 2 and shape[0] in allowed and shape[1] and shape[1] not in allowed:
        limit = f"may have {_MOST_AXES}" if axes is None else f"the index has {axes}"
        raise UsageError(
            f"the {name} have {shape[1]} dimensions, but {limit}; each row is a point, so give "
            "columns as a tuple, such as (x, y)"
        )


def read(
    context: Context | None,
    values: Values,
    name: str,
    dtype: str | None = None,
    axes: int | None = None,
) -> Coordinates:
    """`dtype` and `axes` are those of the index that is asked."""
    if isinstance(values, tuple) and values and all(isinstance(one, tuple) for one in values):
        raise UsageError(
            f"the {name} are a tuple of tuples, which may be points or columns; give points as a "
            "list, such as [(0, 0), (3, 4)], and columns as a tuple of lists or arrays"
        )
    if axes and _is_written_out(values) and not values:
        values = np.empty((0, axes), dtype)
    values, names = _split(values, name)
    values = rounded(values, name, dtype)
    if isinstance(values, tuple):
        values = tuple(rounded(one, name, dtype) for one in values)
    elif isinstance(values, np.ndarray):
        _check_not_transposed(values.shape, name, axes)
        values = np.asarray(values) if isinstance(values, np.matrix) else values
        if values.ndim == 2 and not values.flags.c_contiguous and values.shape[1] <= _MOST_AXES:
            # The core reads columns with strides where they lie.
            values = tuple(values.T)
    if isinstance(values, tuple) and len(values) > _MOST_AXES:
        raise UsageError(f"the {name} have {len(values)} dimensions, but may have {_MOST_AXES}")
    key = Call(context, values).key(values, name, any_shape=True, ordered=True)
    if not key.is_tuple and not key.shape:
        raise UsageError(f"the {name} are one number; give an array with a row for each point")
    *shape, found = (*key.shape, len(key.columns)) if key.is_tuple else key.shape
    return Coordinates(key, found, tuple(shape), tuple(map(str, names)))
