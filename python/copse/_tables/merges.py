"""The joins of whole tables."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from . import _context, _keys, _to_numpy
from ._columns import concatenate
from ._context import Context
from ._conversion import common_type
from ._errors import MissingColumnError, UsageError, WrongTypeError, check_choice
from ._joins import match_keys, match_times
from ._rows import Rows
from ._tables import Library, Named, Pandas, Table, library_of
from ._types import UNKNOWN

Names: TypeAlias = Hashable | Sequence[Hashable] | None


def _listed(names: Names) -> list[Hashable]:
    listed = [] if names is None else list(names) if isinstance(names, list | tuple) else [names]
    try:
        hash(tuple(listed))
    except TypeError:
        raise WrongTypeError(
            "keys are given by the names of columns; to join on values, use copse.join"
        ) from None
    return listed


def _names_on_each_side(
    word: str, both: Names, left: Names, right: Names
) -> tuple[list[Hashable], list[Hashable]]:
    if both is not None and (left is not None or right is not None):
        raise UsageError(f"give {word}, or left_{word} and right_{word}, but not both")
    return (_listed(left), _listed(right)) if both is None else (_listed(both), _listed(both))


def _check_as_many(word: str, left: Sequence[object], right: Sequence[object]) -> None:
    if len(left) != len(right):
        raise UsageError(f"left_{word} names {len(left)} columns, but right_{word} {len(right)}")


def _pick(columns: Named, names: Sequence[Hashable], side: str) -> tuple[Any, ...]:
    counts = Counter(name for name, _ in columns)
    for name in names:
        if counts[name] == 0:
            raise MissingColumnError(f"{side} has no column {name!r}; it has {list(counts)}")
        if counts[name] > 1:
            raise UsageError(f"{side} has more than one column {name!r}")
    return tuple(map(dict(columns).get, names))


@contextmanager
def _naming(keys: Sequence[Hashable]) -> Iterator[None]:
    try:
        yield
    except WrongTypeError as cause:
        raise WrongTypeError(f"in the merge on {list(dict.fromkeys(keys))}: {cause}") from None


def _side_by_side(left: Named, right: Named, suffixes: Sequence[str | None]) -> Named:
    if not isinstance(suffixes, tuple | list) or len(suffixes) != 2:
        raise WrongTypeError(f"suffixes is {suffixes!r}; give a tuple of two")
    shared = {name for name, _ in left} & {name for name, _ in right}
    columns = [
        (f"{name}{suffix}" if name in shared and suffix else name, column)
        for side, suffix in zip((left, right), suffixes)
        for name, column in side
    ]
    names = {name for name, _ in columns}
    if len(names) < len({name for name, _ in left}) + len({name for name, _ in right}):
        raise UsageError(f"the suffixes {suffixes} leave two columns with one name; choose others")
    return columns


def _both_keys(library: Library, context: Context, left: Any, right: Any) -> Any:
    """End to end. The libraries would round or refuse numbers and times of two types."""
    if library.type_of(left) != library.type_of(right):
        device = context._handle
        pair = [_keys.read_one(context, one, "the key") for one in (left, right)]
        typed = [side for side in (0, 1) if pair[side].type != UNKNOWN]
        if typed and not pair[typed[0]].type.is_text:
            # Of two types that would do, the first is taken.
            step = -1 if pair[1].type.kind == "f" else 1
            both = concatenate(device, common_type(device, *pair[::step])[::step])
            zones = {pair[side].type.zone for side in typed}
            zone = zones.pop() if len(zones) == 1 else "UTC"
            sources = [(left, right)[side] for side in typed]
            return library.column(_to_numpy.masked(device, both), zone, sources)
    return library.concatenate(left, right)


def merge(
    left: Table,
    right: Table,
    how: str = "inner",
    on: Names = None,
    left_on: Names = None,
    right_on: Names = None,
    suffixes: Sequence[str | None] = ("_x", "_y"),
    *,
    context: Context | None = None,
) -> Table:
    """Join two tables on equal keys, as `pandas.merge` does, in the order of `join`.

    Null keys match each other in pandas' tables, but not in those of Polars and Arrow.

    Parameters
    ----------
    left, right : two of pandas.DataFrame, polars.DataFrame or pyarrow.Table
    how : {"inner", "left", "right", "outer"}
        A right join goes by right row.
    on, left_on, right_on : name or list of names, optional
        The key's columns in both tables, or in each. By default, all that both have.
    suffixes : pair of str
        For other columns that both have.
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
    check_choice("how", how, ("inner", "left", "right", "outer"))
    library = library_of(left, right)
    lefts, rights = library.columns(left), library.columns(right)
    left_names, right_names = _names_on_each_side("on", on, left_on, right_on)
    if on is None and left_on is None and right_on is None:
        left_names = right_names = [name for name in dict(lefts) if name in dict(rights)]
    _check_as_many("on", left_names, right_names)
    if not left_names:
        raise UsageError("there is no column to join on; name some in on, or left_on and right_on")
    keys = _pick(lefts, left_names, "left"), _pick(rights, right_names, "right")
    # A key of one name on both sides is one column, from the right where the left has no row.
    merged = {
        name: key for name, other, key in zip(left_names, right_names, keys[1]) if name == other
    }
    rights = [(name, column) for name, column in rights if name not in merged]
    row_bytes = sum(library.least_bytes([one for _, one in side]) for side in (lefts, rights))
    context = _context.chosen(context)
    device, step = context._handle, -1 if how == "right" else 1
    with _naming(left_names + right_names):
        first, second = keys[::step]
        kind = "left" if how == "right" else how
        pairs = match_keys(context, first, second, kind, library.nulls_equal, row_bytes)[1:]
    left_rows, right_rows = (Rows(device, rows) for rows in pairs[::step])

    take_left, take_right = library.taker(left_rows), library.taker(right_rows)
    take_key = None
    if merged and left_rows.has_gaps:
        either = np.where(left_rows.on_host < 0, right_rows.on_host + len(left), left_rows.on_host)
        take_key = library.taker(Rows(device, either))
    lefts = [
        (
            name,
            take_key(_both_keys(library, context, column, merged[name]))
            if take_key and name in merged
            else take_left(column),
        )
        for name, column in lefts
    ]
    rights = [(name, take_right(column)) for name, column in rights]
    return library.table(_side_by_side(lefts, rights, suffixes))


def _times_of(
    table: Table, columns: Named, names: list[Hashable], by_index: bool, side: str
) -> Any:
    if len(names) + bool(by_index) != 1:
        raise UsageError(f"{side} needs one column of times: give on, {side}_on or {side}_index")
    return table.index if by_index else _pick(columns, names, side)[0]


def merge_asof(
    left: Table,
    right: Table,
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
) -> Table:
    """Give each left row the right row nearest in time, as `pandas.merge_asof` does.

    Neither table need be sorted, and a row whose time is null matches nothing.

    Parameters
    ----------
    left, right : two of pandas.DataFrame, polars.DataFrame or pyarrow.Table
    on, left_on, right_on : name, optional
        The column of times in both tables, or in each.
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
    library = library_of(left, right)
    if (left_index or right_index) and not isinstance(library, Pandas):
        raise UsageError("only pandas' tables have an index; name a column of times")
    lefts, rights = library.columns(left), library.columns(right)
    left_time, right_time = _names_on_each_side("on", on, left_on, right_on)
    if not (left_time or right_time or left_index or right_index):
        left_time = right_time = [name for name in dict(lefts) if name in dict(rights)]
    left_names, right_names = _names_on_each_side("by", by, left_by, right_by)
    _check_as_many("by", left_names, right_names)
    context = _context.chosen(context)
    with _naming(left_time + right_time + left_names + right_names):
        rows = match_times(
            context,
            (
                _times_of(left, lefts, left_time, left_index, "left"),
                _times_of(right, rights, right_time, right_index, "right"),
            ),
            (_pick(lefts, left_names, "left") or None, _pick(rights, right_names, "right") or None),
            direction,
            allow_exact_matches,
            tolerance,
            library.nulls_equal,
        )[1]
    pairs = [*zip(left_time, right_time), *zip(left_names, right_names)]
    merged = {name for name, other in pairs if name == other}
    take = library.taker(Rows(context._handle, rows))
    rights = [(name, take(column)) for name, column in rights if name not in merged]
    columns = _side_by_side(lefts, rights, suffixes)
    table = library.table(columns) if columns else left.copy()
    if left_index or right_index:
        table.index = left.index
    return table
