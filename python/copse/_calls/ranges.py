"""The joins and clusters of intervals."""

from typing import Any

from .._columns.answers import Answer, give
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import check_order
from .._context import Context
from .._core import How, Intervals
from .._errors import UsageError, WrongTypeError, check_choice
from .joins import give_pairs
from .tolerances import distance_of


def _side(call: Call, lows: Values, highs: Values, by: Values, side: str) -> tuple[Key, Intervals]:
    """The low ends, which decide where answers go, and the whole side."""
    if highs is None and side != "left_":
        raise WrongTypeError(f"{side}highs is None; for points, give their low ends again")
    low = call.key(lows, f"{side}lows")
    high = low if highs is None else call.key(highs, f"{side}highs")
    key = None if by is None else call.key(by, f"{side}by")
    check_order(low.columns + high.columns, by_categories=False)
    check_paired(low.indexes + ([] if high is low else high.indexes) + (key.indexes if key else []))
    return low, Intervals(
        key.columns if key else [],
        low.only_column(f"{side}lows"),
        None if high is low else high.only_column(f"{side}highs"),
    )


def _sides(
    context: Context | None,
    left: tuple[Values, Values, Values],
    right: tuple[Values, Values, Values],
) -> tuple[Key, Intervals, Intervals]:
    if (left[2] is None) != (right[2] is None):
        raise UsageError("give both left_by and right_by, or neither")
    call = Call(context, *left, *right)
    return *_side(call, *left, "left_"), _side(call, *right, "right_")[1]


def overlap_join(
    left_lows: Values,
    left_highs: Values,
    right_lows: Values,
    right_highs: Values,
    left_by: Values = None,
    right_by: Values = None,
    how: str = "inner",
    half_open: bool = False,
    *,
    context: Context | None = None,
) -> Answer:
    """Pair the rows whose intervals share a point. Nothing need be sorted.

    The pairs go by left row, then by the right's low end, and then by its row.

    Parameters
    ----------
    left_lows, left_highs : columns of numbers or times
        With None for the high ends, the left side is points. A row with a null or a NaN overlaps
        nothing, and nor does a reversed interval, whose high end is below its low end.
    right_lows, right_highs : columns of numbers or times
        Here a reversed interval is a `ValueError`. All four may have any types that compare.
    left_by, right_by : columns, or tuples of as many columns, optional
        Keys that must be equal in both rows.
    how : {"inner", "left", "outer", "semi", "anti"}
        As for `join`.
    half_open : bool
        Whether intervals leave out their high end, as in BED files. An empty one overlaps nothing.
    context : Context, optional

    Returns
    -------
    left_rows, right_rows : arrays of int64
        For ``"semi"`` and ``"anti"``, the left rows alone.

    Examples
    --------
    >>> copse.overlap_join([5, 20], [9, 30], [7, 1], [8, 5], how="left")
    (array([0, 0, 1]), array([ 1,  0, -1]))
    """
    check_choice("how", how, How.__members__)
    key, left, right = _sides(
        context, (left_lows, left_highs, left_by), (right_lows, right_highs, right_by)
    )
    return give_pairs(key, how, *left.overlap_join(right, bool(half_open), How[how], key.place))


def count_overlaps(
    left_lows: Values,
    left_highs: Values,
    right_lows: Values,
    right_highs: Values,
    left_by: Values = None,
    right_by: Values = None,
    half_open: bool = False,
    *,
    context: Context | None = None,
) -> Answer:
    """Count the right intervals that each left row overlaps, without listing them.

    Parameters
    ----------
    left_lows, left_highs, right_lows, right_highs, left_by, right_by, half_open, context
        As for `overlap_join`.

    Returns
    -------
    array of int64

    Examples
    --------
    >>> copse.count_overlaps([5, 7, 8], None, [7, 1], [8, 8], half_open=True)
    array([1, 2, 0])
    """
    key, left, right = _sides(
        context, (left_lows, left_highs, left_by), (right_lows, right_highs, right_by)
    )
    return give(key, left.count_overlaps(right, bool(half_open), key.place))


def nearest_join(
    left_lows: Values,
    left_highs: Values,
    right_lows: Values,
    right_highs: Values,
    left_by: Values = None,
    right_by: Values = None,
    half_open: bool = False,
    *,
    context: Context | None = None,
) -> tuple[Answer, Answer]:
    """Find each left row's nearest right interval.

    If it overlaps several, the answer is the first that `overlap_join` gives. Other ties go to the
    interval that lies before it, and then to the lower row.

    Parameters
    ----------
    left_lows, left_highs, right_lows, right_highs, left_by, right_by, half_open, context
        As for `overlap_join`. One type must hold the values of all four ends.

    Returns
    -------
    rows : array of int64
        A right row for each left row, or -1.
    distances : array
        The gap between the two intervals, or 0 if they overlap. It is ``uint64`` between integers,
        and a duration between times. Where the row is -1, it is NaN, NaT or masked. Decimals come
        back in the library that `left_lows` came from.

    Examples
    --------
    >>> copse.nearest_join([3, 12, 17], [4, 13, 18], [1, 20], [10, 30])
    (array([0, 0, 1]), array([0, 2, 2], dtype=uint64))
    """
    key, left, right = _sides(
        context, (left_lows, left_highs, left_by), (right_lows, right_highs, right_by)
    )
    rows, distances = left.nearest_join(right, bool(half_open), key.place)
    is_decimal = distances.type.startswith("decimal")
    kind = key.sources[0].decoded_kind._replace(widens=True) if is_decimal else None
    return give(key, rows), give(key, distances, kind=kind)


def cluster_intervals(
    lows: Values,
    highs: Values,
    by: Values = None,
    gap: Any = 0,
    *,
    context: Context | None = None,
) -> Answer:
    """Number the clusters of intervals that overlap or lie close. Nothing need be sorted.

    Parameters
    ----------
    lows, highs : columns of numbers or times
        A reversed interval is a `ValueError`.
    by : column, or tuple of columns, optional
        A key that must be equal in all rows of a cluster.
    gap : number, timedelta or str
        Intervals share a cluster if a chain of them, each at most this far from the next, links
        them. Text has units, as in ``"30m"``.
    context : Context, optional

    Returns
    -------
    array of int64
        Each row's cluster, numbered by first appearance, or -1 for a row with a null or a NaN.

    Examples
    --------
    >>> copse.cluster_intervals([20, 1, 5, 11], [30, 5, 9, 12])
    array([0, 1, 1, 2])
    >>> copse.cluster_intervals([20, 1, 5, 11], [30, 5, 9, 12], gap=2)
    array([0, 1, 1, 1])
    """
    distance = distance_of(gap, "the gap")
    key, intervals = _side(Call(context, lows, highs, by), lows, highs, by, "")
    return give(key, intervals.cluster(distance, key.place))
