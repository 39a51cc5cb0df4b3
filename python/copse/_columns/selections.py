"""What stands between the brackets of an `Array` or a `Table`."""

from collections.abc import Sequence

from .. import _core
from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .arguments import Call, Values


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
