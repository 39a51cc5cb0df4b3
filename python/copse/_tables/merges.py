"""The joins of whole tables."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._calls.tolerances import asof_rules
from .._columns.source import check_order
from .._context import Context
from .._core import Column, How
from .._errors import UsageError, check_choice
from .device_merges import DeviceMerge, has_table, key_names, texts_of
from .frames import Frame
from .keys import KeyPairs, Names, index_pairs, key_pairs, matching, shared_names, two_tables
from .results import Result, Side
from .table import checked_name

#: The core's join for each, from the right side if its name says so.
_JOINS = {
    **dict.fromkeys(["inner", "cross"], How.inner),
    **dict.fromkeys(["left", "right"], How.left),
    **dict.fromkeys(["outer", "full"], How.outer),
    **dict.fromkeys(["anti", "left_anti", "right_anti"], How.anti),
    "semi": How.semi,
}
_CLAIMS = "1:1 1:m m:1 m:m one_to_one one_to_many many_to_one many_to_many".split()


def _options(how: str, claim: str | None, indicator: bool | str) -> _core.MergeOptions:
    check_choice("how", how, _JOINS)
    if indicator and how in ("semi", "anti"):
        raise UsageError(f"a {how} merge has only the left's columns, so it takes no indicator")
    options = _core.MergeOptions()
    options.how, options.by_right = _JOINS[how], how.startswith("right")
    if claim is not None:
        check_choice("validate", claim, _CLAIMS)
        words = claim.replace("_to_", ":").split(":")
        options.left_unique, options.right_unique = [word in ("1", "one") for word in words]
    if indicator:
        if not isinstance(indicator, bool | str):
            raise UsageError(f"indicator is {indicator!r}; give a name that no column has")
        options.indicator = "_merge" if indicator is True else checked_name(indicator)
    return options


def _check_key(how: str, key: Sequence[Any]) -> None:
    if how == "cross" and key:
        raise UsageError("a cross merge has no keys; name none")
    if how != "cross" and not key:
        raise UsageError("there is no column to join on; name some in on, or left_on and right_on")


def _check_times(times: Sequence[Any]) -> None:
    if len(times) != 1:
        raise UsageError("each table needs one column of times: give on, or left_on and right_on")


def _joined(tables: Sequence[Frame], pairs: KeyPairs, options: _core.MergeOptions) -> Result:
    device = tables[0].call.device
    options.nulls_equal = tables[0].nulls_equal or not pairs
    with matching(pairs) as keys:
        for table, key in zip(tables, keys) if not pairs else ():
            key.append(Column.of_nulls(device, table.size, "int8"))
        sides = [Side(one, *rows) for one, rows in zip(tables, _core.merge_rows(*keys, options))]
    return Result(sides[0], sides[1], pairs)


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
    """Join two tables on equal keys, as `pandas.merge` does. Rows are ordered as by `join`.

    Null keys match each other in pandas' tables, but not in a `Table` or in those of Polars and
    Arrow.

    Parameters
    ----------
    left, right : pandas.DataFrame, polars.DataFrame, pyarrow.Table or Table
        Both must be of one library, unless one is a `Table`. A named series is a table of one
        column.
    how : {"inner", "left", "right", "outer", "full", "cross", "semi", "anti"}
        A right join keeps the order of the right rows. ``"semi"`` and ``"anti"`` give only the
        left's columns. pandas' ``"left_anti"`` and ``"right_anti"`` work too, and give both sides'.
    on, left_on, right_on : name or array, or a list of them, optional
        The key's columns or levels in both tables, or in each. By default, all shared columns.
    suffixes : pair of str
        Added to the names of the other columns that both tables have.
    left_index, right_index : bool
        Whether pandas' index is that table's key.
    sort : bool
        Whether to sort the rows by key, with nulls last.
    indicator : bool or str
        Adds a column ``"_merge"``, or one of this name, that tells which sides each row has.
    validate : {"1:1", "1:m", "m:1", "m:m"}, optional
        Keys that repeat on a side with a 1 are a `ValueError`.
    context : Context, optional

    Returns
    -------
    table of the same kind
        If either side is a `Table`, so is the result.

    Examples
    --------
    >>> import pandas as pd
    >>> orders = pd.DataFrame({"id": [7, 3], "item": ["tea", "jam"]})
    >>> copse.merge(orders, pd.DataFrame({"id": [3], "price": [2.5]}), how="left")
       id item  price
    0   7  tea    NaN
    1   3  jam    2.5
    """
    options = _options(how, validate, indicator)
    is_unnamed = all(names is None for names in (on, left_on, right_on))
    if has_table(left, right):
        both = DeviceMerge(left, right, left_index or right_index, context)
        on = shared_names(*both.names) if is_unnamed and how != "cross" else on
        names, options.right_on = key_names("on", on, (left_on, right_on))
        _check_key(how, names)
        options.suffixes, options.sorted = texts_of(suffixes), bool(sort)
        return both.merge(names, options, has_both_sides=how not in ("semi", "anti"))

    tables = two_tables(left, right, context)
    if is_unnamed and left_index and right_index:
        pairs = index_pairs(*tables)
    else:
        if is_unnamed and not (left_index or right_index or how == "cross"):
            on = shared_names(tables[0].names, tables[1].names)
        pairs = key_pairs(tables, "on", on, (left_on, right_on), (left_index, right_index))
    _check_key(how, pairs)
    result = _joined(tables, pairs, options)
    if sort and pairs:
        result = result.sorted()
    if how in ("semi", "anti"):
        return result.left.whole_table()
    named = result.side_by_side(suffixes)
    if options.indicator:
        named.append(result.indicator(named, options.indicator))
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
    left, right : pandas.DataFrame, polars.DataFrame, pyarrow.Table or Table
        Both must be of one library, unless one is a `Table`.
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
        If either side is a `Table`, so is the result.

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
    is_unnamed = all(names is None for names in (on, left_on, right_on))
    if has_table(left, right):
        both = DeviceMerge(left, right, left_index or right_index, context)
        names = key_names(
            "on", shared_names(*both.names) if is_unnamed else on, (left_on, right_on)
        )
        _check_times(names[0])
        return both.merge_asof(names, key_names("by", by, (left_by, right_by)), suffixes, rules)

    first, second = tables = two_tables(left, right, context)
    if is_unnamed and not (left_index or right_index):
        on = shared_names(first.names, second.names)
    times = key_pairs(tables, "on", on, (left_on, right_on), (left_index, right_index))
    _check_times(times)
    pairs = key_pairs(tables, "by", by, (left_by, right_by))
    with matching(pairs + times) as ((*key, time), (*right_key, right_time)):
        check_order([time, right_time], by_categories=False)
        rows = _core.asof_join(key, time, right_key, right_time, rules, first.nulls_equal)
    pairs += [] if left_index and right_index else times
    result = Result(Side(first, rows, False, True), Side(second, rows, _core.has_gaps(rows)), pairs)
    index = result.left.labels() if left_index or right_index else None
    return result.with_keys(result.side_by_side(suffixes), index, keeps_levels=False)
