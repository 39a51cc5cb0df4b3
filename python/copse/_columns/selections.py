"""What stands between the brackets of an `Array` or a `Table`."""

import numbers
from collections.abc import Sequence
from typing import Any

from .. import _core
from .._context import Context
from .._core import Column
from .._errors import RowError, UsageError, WrongTypeError
from . import items
from .arguments import Call, Values


def is_one_row(selection: Values) -> bool:
    return isinstance(selection, numbers.Integral) and not isinstance(selection, bool)


def column_slice(shape: tuple[int, ...], selection: Values) -> slice:
    """The elements that ``[:, j]`` selects among those of two dimensions."""
    match shape, selection:
        case (_, width), tuple((slice(start=None, stop=None, step=None), j)) if is_one_row(j):
            if not -width <= j < width:
                raise RowError(f"column {j} asked for, but the Array has {width} columns")
            return slice(j % width, None, width)
    raise UsageError(
        f"this Array has {len(shape)} dimensions, but only one with a single dimension has rows; "
        "take numpy.asarray of it, or a column of two dimensions with [:, j]"
    )


def values_in_row(
    context: Context, columns: Sequence[Column], size: int, row: Any, holder: str
) -> list[Any]:
    """One for each column. A negative row counts from the end."""
    if not -size <= int(row) < size:
        raise RowError(f"row {row} asked for, but the {holder} has {size} rows")
    fetched = _core.stride_rows(context._handle, columns, int(row) % size, 1, 1)
    return list(map(items.only_value, fetched))


def selected(
    context: Context, columns: Sequence[Column], size: int, selection: slice | Values
) -> list[Column]:
    """The rows of columns of `size` rows that a slice, a mask or a column of rows selects."""
    call = Call(context)
    if not isinstance(selection, slice):
        key = None if isinstance(selection, tuple) else call.key(selection, "rows", any_shape=True)
        if key is None or len(key.shape) != 1:
            raise WrongTypeError(
                "rows are selected by a slice, or by one column of bool or of integers, but this "
                f"{type(selection).__name__} is neither"
            )
        return _core.select_rows(columns, key.columns[0])
    try:
        rows = range(size)[selection]
    except TypeError:
        raise WrongTypeError(f"a slice has integers, but this is {selection}") from None
    except ValueError:
        raise UsageError("the step of a slice cannot be zero") from None
    first, step = rows[0] if rows else 0, rows.step if len(rows) > 1 else 1
    return _core.stride_rows(call.device, columns, first, len(rows), step)
