"""The joins of whole tables."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._calls.tolerances import asof_rules
from .._columns.numpy_arrays import numbers
from .._columns.source import check_order
from .._context import Context
from .._core import Column, How
from .._errors import UsageError, check_choice
from .frames import Frame
from .keys import KeyPairs, Names, index_pairs, key_pairs, matching, shared_names, two_tables
from .results import Result, Side

#: The core's join for each, from the right side if its name says so.
_JOINS = {
    **dict.fromkeys(["inner", "cross"], How.inner),
    **dict.fromkeys(["left", "right"], How.left),
    **dict.fromkeys(["outer", "full"], How.outer),
    **dict.fromkeys(["anti", "left_anti", "right_anti"], How.anti),
    "semi": How.semi,
}
_CLAIMS = "1:1 1:m m:1 m:m one_to_one one_to_many many_to_one many_to_many".split()


def _validate(claim: str, tables: Sequence[Frame], keys: Sequence[list[Column]]) -> None:
    check_choice("validate", claim, _CLAIMS)
    for word, table, key in zip(claim.replace("_to_", ":").split(":"), tables, keys):
        if word in ("1", "one"):
            groups = _core.Groups.of(key, nulls_equal=table.nulls_equal)
            if len(groups) < table.size and numbers(groups.counts()).max(initial=0) > 1:
                raise UsageError(f"validate is {claim!r}, but the keys of {table.side} repeat")


def _joined(tables: Sequence[Frame], pairs: KeyPairs, how: str, claim: str | None) -> Result:
    kind, step = _JOINS[how], -1 if how.startswith("right") else 1
    first, second = tables[::step]
    with matching(pairs) as keys:
        for table, key in zip(tables, keys) if not pairs else ():
            key.append(Column.of_nulls(table.call.device, table.size, "int8"))
        if claim is not None:
            _validate(claim, tables, keys)
        (key, other), nulls_equal = keys[::step], first.nulls_equal or not pairs
        rows, partners, is_whole = _core.join(key, other, kind, nulls_equal, None)
    if kind in (How.semi, How.anti):
        partners = Column.of_nulls(first.call.device, len(rows), "uint32")
    left, right = [
        Side(first, rows, kind == How.outer and _core.has_gaps(rows), is_whole),
        Side(second, partners, kind != How.inner and _core.has_gaps(partners)),
    ][::step]
    return Result(left, right, pairs)


def merge(
    left: Any,
    right: Any,
    how: str = "inner",
    on: Names = None,
    left_on: Names = None,
    right_on: Names = None,
    suffixes: Sequence[str | None] = ("_x", "_y"),
    *,
    left_index: bool = False,
    right_index: bool = False,
    sort: bool = False,
    indicator: bool | str = False,
    validate: str | None = None,
    context: Context | None = None,
) -> Any:
    """Join two tables on equal keys, as `pandas.merge` does, in the order of `join`.

    Null keys match each other in pandas' tables, but not in those of Polars and Arrow.

    Parameters
    ----------
    left, right : two of pandas.DataFrame, polars.DataFrame or pyarrow.Table
        A named series is a table of one column.
    how : {"inner", "left", "right", "outer", "full", "cross", "semi", "anti"}
        A right join goes by right row. ``"semi"`` and ``"anti"`` give only the left's columns,
        and pandas' ``"left_anti"`` and ``"right_anti"`` those of both.
    on, left_on, right_on : name or array, or a list of them, optional
        The key's columns or levels in both tables, or in each. By default, all shared columns.
    suffixes : pair of str
        For other columns that both have.
    left_index, right_index : bool
        Whether pandas' index is that table's key.
    sort : bool
        Whether the rows go by key, with nulls last.
    indicator : bool or str
        Adds a column ``"_merge"``, or one of this name, that tells which sides each row has.
    validate : {"1:1", "1:m", "m:1", "m:m"}, optional
        Keys that repeat on a side with a 1 are a `ValueError`.
    context : Context, optional

    Returns
    -------
    table of the same kind

    Examples
    --------
    >>> import pandas as pd
    >>> orders = pd.DataFrame({"id": [7, 3], "item": ["tea", "jam"]})
    >>> copse.merge(orders, pd.DataFrame({"id": [3], "price": [2.5]}), how="left")
       id item  price
    0   7  tea    NaN
    1   3  jam    2.5
    """
    check_choice("how", how, _JOINS)
    tables = two_tables(left, right, context)
    is_unnamed = all(names is None for names in (on, left_on, right_on))
    if is_unnamed and left_index and right_index:
        pairs = index_pairs(*tables)
    else:
        if is_unnamed and not (left_index or right_index or how == "cross"):
            on = shared_names(*tables)
        pairs = key_pairs(tables, "on", on, (left_on, right_on), (left_index, right_index))
    if how == "cross" and pairs:
        raise UsageError("a cross merge has no keys; name none")
    if how != "cross" and not pairs:
        raise UsageError("there is no column to join on; name some in on, or left_on and right_on")
    if indicator and how in ("semi", "anti"):
        raise UsageError(f"a {how} merge has only the left's columns, so it takes no indicator")

    result = _joined(tables, pairs, how, validate)
    if sort and pairs:
        result = result.sorted()
    if how in ("semi", "anti"):
        return result.left.whole_table()
    named = result.side_by_side(suffixes)
    if indicator:
        named.append(result.indicator(named, "_merge" if indicator is True else indicator))
    if left_index and right_index:
        return tables[0].assemble(named, result.joined_index(how.startswith("right")))
    labelled = result.left if right_index else result.right if left_index else None
    return result.with_keys(named, labelled.labels() if labelled else None)


def merge_asof(
    left: Any,
    right: Any,
    on: Names = None,
    left_on: Names = None,
    right_on: Names = None,
    left_index: bool = False,
    right_index: bool = False,
    by: Names = None,
    left_by: Names = None,
    right_by: Names = None,
    suffixes: Sequence[str | None] = ("_x", "_y"),
    tolerance: Any = None,
    allow_exact_matches: bool = True,
    direction: str = "backward",
    *,
    context: Context | None = None,
) -> Any:
    """Give each left row the right row nearest in time, as `pandas.merge_asof` does.

    Neither table need be sorted, and a row whose time is null matches nothing.

    Parameters
    ----------
    left, right : two of pandas.DataFrame, polars.DataFrame or pyarrow.Table
    on, left_on, right_on : name, optional
        The column of times in both tables, or in each. It may be a level of pandas' index.
    left_index, right_index : bool
        Whether pandas' index holds that table's times.
    by, left_by, right_by : name or list of names, optional
        Columns that must be equal in both rows. Nulls match as in `merge`.
    suffixes : pair of str
    tolerance, allow_exact_matches, direction, context
        As for `asof_join`.

    Returns
    -------
    table of the same kind

    Examples
    --------
    >>> import pandas as pd
    >>> trades = pd.DataFrame({"time": [5, 1], "symbol": ["A", "A"]})
    >>> quotes = pd.DataFrame({"time": [2, 4], "symbol": ["A", "B"], "bid": [10.5, 20.0]})
    >>> copse.merge_asof(trades, quotes, on="time", by="symbol")
       time symbol   bid
    0     5      A  10.5
    1     1      A   NaN
    """
    rules = asof_rules(direction, allow_exact_matches, tolerance)
    first, second = tables = two_tables(left, right, context)
    if all(names is None for names in (on, left_on, right_on)) and not (left_index or right_index):
        on = shared_names(*tables)
    times = key_pairs(tables, "on", on, (left_on, right_on), (left_index, right_index))
    if len(times) != 1:
        raise UsageError("each table needs one column of times: give on, or left_on and right_on")
    pairs = key_pairs(tables, "by", by, (left_by, right_by))
    with matching(pairs + times) as ((*key, time), (*right_key, right_time)):
        check_order([time, right_time], by_categories=False)
        rows = _core.asof_join(key, time, right_key, right_time, rules, first.nulls_equal)
    pairs += [] if left_index and right_index else times
    result = Result(Side(first, rows, False, True), Side(second, rows, _core.has_gaps(rows)), pairs)
    index = result.left.labels() if left_index or right_index else None
    return result.with_keys(result.side_by_side(suffixes), index, keeps_levels=False)
