"""The calls that reorder the rows of one table, or choose among them."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._calls.searches import orders_of
from .._columns.source import check_order
from .._context import Context
from .._core import Keep
from .._errors import UsageError, check_choice, naming
from .keys import Names, listed
from .results import Side
from .table import DeviceFrame, checked_name, frame_of


def sort(
    table: Any,
    by: Names,
    descending: bool | Sequence[bool] = False,
    *,
    context: Context | None = None,
) -> Any:
    """Put a table's rows in order. Equal keys keep their order, and nulls always come last.

    Parameters
    ----------
    table : Table, or a table of pandas, Polars or Arrow
    by : name or list of names
        Rows go by the first of these columns, then by the second, and so on.
    descending : bool, or one for each column of `by`
    context : Context, optional

    Returns
    -------
    table of the same kind
        pandas' rows keep their labels.

    Examples
    --------
    >>> scores = copse.Table({"team": ["b", "a", "b"], "points": [1, 5, 7]})
    >>> copse.sort(scores, ["team", "points"], descending=[False, True]).to_pandas()
      team  points
    0    a       5
    1    b       7
    2    b       1
    """
    frame, names = frame_of(table, context), listed(by)
    if not names:
        raise UsageError("there is no column to sort by; name one or more")
    orders = orders_of(descending, len(names))
    if isinstance(frame, DeviceFrame):
        return table._like(_core.sort_table(table._inner, list(map(checked_name, names)), orders))
    key = frame.key_columns(names)
    with naming(f"in the sort by {names}"):
        check_order(key)
        rows = _core.argsort(key, orders, frame.size)
    return Side(frame, rows, gaps=False).whole_table()


def drop_duplicates(
    table: Any, by: Names = None, keep: str = "first", *, context: Context | None = None
) -> Any:
    """Keep one row for each distinct key, in input order. A null equals a null.

    Parameters
    ----------
    table : Table, or a table of pandas, Polars or Arrow
    by : name or list of names, optional
        By default, all columns.
    keep : {"first", "last"}
    context : Context, optional

    Returns
    -------
    table of the same kind
        pandas' rows keep their labels.

    Examples
    --------
    >>> quotes = copse.Table({"symbol": ["A", "B", "A"], "bid": [10.5, 20.0, 11.0]})
    >>> copse.drop_duplicates(quotes, "symbol", keep="last").to_pandas()
      symbol   bid
    0      B  20.0
    1      A  11.0
    """
    check_choice("keep", keep, Keep.__members__)
    frame, names = frame_of(table, context), listed(by)
    if by is not None and not names:
        raise UsageError("by names no column; name one or more, or leave it out for all")
    if isinstance(frame, DeviceFrame):
        key = list(map(checked_name, names))
        return table._like(_core.drop_duplicates(table._inner, key, Keep[keep]))
    if not frame.names:
        return frame.assemble([], frame.index)
    rows = _core.distinct_rows(frame.key_columns(names), Keep[keep])
    return Side(frame, rows, gaps=False).whole_table()
