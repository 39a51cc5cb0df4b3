"""Fetches columns and tables by rows."""

from typing import Any

from .. import _core
from .._columns.answers import give_values_at
from .._columns.arguments import Call, Values
from .._columns.source import Rows
from .._context import Context
from .._core import Column


def take(values: Any, rows: Values, *, context: Context | None = None) -> Any:
    """Fetch the values at some rows, with a null for -1. A row past the end is an `IndexError`.

    Parameters
    ----------
    values : column, tuple of columns, or a table of pandas, Polars or Arrow
    rows : column of integers
    context : Context, optional

    Returns
    -------
    column or table of the same kind

    Examples
    --------
    >>> copse.take(["a", "b", "c"], [2, -1, 0])
    array(['c', None, 'a'], dtype=object)
    """
    call = Call(context, values, rows)
    wanted = call.key(rows, "rows").only_column("rows")
    key = call.key(values, "values")
    return give_values_at(key, wanted)
