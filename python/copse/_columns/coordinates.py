"""Takes points in: as an array whose last axis has the coordinates, or as a tuple of columns."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from .._core import Column
from .._errors import UsageError
from .arguments import Call, Key, OnDevice, Values

#: The core takes no more.
_MOST_AXES = 16


@dataclass(slots=True)
class Coordinates:
    key: Key
    axes: int
    #: That of the points, without their axes.
    shape: tuple[int, ...]

    @property
    def given(self) -> tuple[list[Column], int]:
        """As the core takes them."""
        return self.key.columns, self.axes


def _is_written_out(values: Values) -> bool:
    if isinstance(values, tuple):
        return all(isinstance(one, Number) for one in values)
    return isinstance(values, list)


def _as_array(values: Values, name: str, dtype: str | None) -> np.ndarray[Any, Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise UsageError(f"the {name} differ in their number of coordinates") from None
    # Python's own floats take the index's type, as they take an array's in NumPy.
    return array.astype(dtype) if dtype and array.dtype.kind == "f" else array


def read(call: Call, values: Values, name: str, dtype: str | None = None) -> Coordinates:
    """`dtype` is that of the index that is asked."""
    if _is_written_out(values):
        values = _as_array(values, name, dtype)
    elif hasattr(type(values), "columns") and not isinstance(values, OnDevice):
        names = getattr(values, "column_names", values.columns)
        values = tuple(values[one] for one in names)
    if isinstance(values, np.ndarray) and values.ndim == 2 and not values.flags.c_contiguous:
        # The core reads columns with strides where they lie.
        values = tuple(values.T) if 0 < values.shape[1] <= _MOST_AXES else values
    if isinstance(values, tuple) and len(values) > _MOST_AXES:
        raise UsageError(f"the {name} have {len(values)} dimensions, but may have {_MOST_AXES}")
    key = call.key(values, name, any_shape=True, ordered=True)
    if key.is_tuple:
        return Coordinates(key, len(key.columns), key.shape)
    if not key.shape:
        raise UsageError(f"the {name} are one number; give an array with a row for each point")
    return Coordinates(key, key.shape[-1], key.shape[:-1])
