"""Fetches columns and tables by rows."""

from typing import Any

from .. import _core
from .._columns.answers import give_values_at
from .._columns.arguments import Call, Values
from .._columns.source import Rows, taken
from .._context import Context
from .frames import host_frame
from .results import Side
from .table import Table


def take(values: Any, rows: Values, *, context: Context | None = None) -> Any:
    """Fetch the values at some rows, with a null for -1. A row past the end is an `IndexError`.

    Parameters
    ----------
    values : column, tuple of columns, a Table, or a table of pandas, Polars or Arrow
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
    call = values._call(context) if isinstance(values, Table) else Call(context, values, rows)
    wanted = call.key(rows, "rows").only_column("rows")
    if isinstance(values, Table):
        return values._with_columns(_core.take(values._inner.columns, wanted))
    if table := host_frame(call, "values", values):
        # pandas' integers then get a mask for the gaps, and are not rounded as in its merges.
        return Side(table, wanted, gaps=False).whole_table()
    is_array = type(values).__module__.startswith(("pandas", "polars", "pyarrow", "numpy"))
    if is_array and getattr(values, "ndim", 1) == 1 and hasattr(values, "__len__"):
        # It need not be read, and may have a type that Copse lacks.
        return taken([call.source(values)], Rows(wanted))[0]
    return give_values_at(call.key(values, "values"), wanted)
