"""The joins of columns."""

from typing import Any

from .. import _core
from .._columns.answers import Answer, give, give_rows
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import check_order
from .._context import Context
from .._core import Column, How
from .._errors import UsageError, check_choice
from .tolerances import asof_rules


def give_pairs(key: Key, how: str, left: Column, right: Column) -> Answer:
    return give(key, left) if how in ("semi", "anti") else (give(key, left), give(key, right))


def join(
    left: Values,
    right: Values,
    how: str = "inner",
    nulls_equal: bool = False,
    *,
    context: Context | None = None,
) -> Answer:
    """Pair the rows that have equal keys, by left row and then by right row.

    Parameters
    ----------
    left, right : columns, or tuples of as many columns
    how : {"inner", "left", "outer", "semi", "anti"}
        ``"left"`` adds each left row without a partner, in its place, with -1. ``"outer"`` then
        adds each such right row. ``"semi"`` gives the left rows that have a partner, and
        ``"anti"`` those that have none.
    nulls_equal : bool
        Whether a null matches a null.
    context : Context, optional

    Returns
    -------
    left_rows, right_rows : arrays of int64
        For ``"semi"`` and ``"anti"``, the left rows alone.

    Examples
    --------
    >>> copse.join(["a", "b", "c"], ["c", "a", "a"], how="left")
    (array([0, 0, 1, 2]), array([ 1,  2, -1,  0]))
    """
    check_choice("how", how, How.__members__)
    call = Call(context, left, right)
    key, others = call.key(left, "left"), call.key(right, "right").columns
    return give_pairs(
        key, how, *_core.join(key.columns, others, How[how], bool(nulls_equal), key.place)
    )


class Joiner:
    """The right side of `join`, prepared once for many left sides.

    It copies what it needs, so you may change your columns afterwards.

    Parameters
    ----------
    right, nulls_equal, context
        As for `join`.

    Examples
    --------
    >>> joiner = copse.Joiner(["c", "a", "a"])
    >>> joiner.probe(["a", "b"], how="left")
    (array([0, 0, 1]), array([ 1,  2, -1]))
    """

    def __init__(
        self, right: Values, nulls_equal: bool = False, *, context: Context | None = None
    ) -> None:
        call = Call(context, right)
        self._inner = _core.Joiner.of(call.key(right, "right").columns, bool(nulls_equal))
        self.context, self._objects = call.context, call.objects

    def probe(self, left: Values, how: str = "inner") -> Answer:
        """Join a left side with the prepared right side, as `join` does."""
        check_choice("how", how, How.__members__)
        call = Call(self.context)
        call.objects, call.takes_objects = dict(self._objects), bool(self._objects)
        key = call.key(left, "left")
        return give_pairs(key, how, *self._inner.probe(key.columns, How[how], key.place))


def _timed(call: Call, times: Values, by: Values, side: str) -> tuple[Key, list[Column], Column]:
    """The times, the columns of the key beside them, and the times' one column."""
    asked = call.key(times, side)
    key = None if by is None else call.key(by, f"{side}_by")
    check_order(asked.columns, by_categories=False)
    check_paired(asked.indexes + (key.indexes if key else []))
    return asked, key.columns if key else [], asked.only_column(side)


def asof_join(
    left: Values,
    right: Values,
    left_by: Values = None,
    right_by: Values = None,
    direction: str = "backward",
    allow_exact_matches: bool = True,
    tolerance: Any = None,
    *,
    context: Context | None = None,
) -> Answer:
    """For each left time, find a right row as `pandas.merge_asof` does. Nothing need be sorted.

    Parameters
    ----------
    left, right : columns of numbers or times
        A null or a NaN matches nothing.
    left_by, right_by : columns, or tuples of as many columns, optional
        Keys that must be equal in both rows.
    direction : {"backward", "forward", "nearest"}
        ``"backward"`` takes the last of equal times, ``"forward"`` the first, and ``"nearest"``
        goes backward on a tie.
    allow_exact_matches : bool
        Whether an equal time matches.
    tolerance : number, timedelta or str, optional
        The largest distance that matches. Text has units, as in ``"1s"`` or ``"2h30m"``.
    context : Context, optional

    Returns
    -------
    array of int64
        A right row for each left row, or -1.

    Examples
    --------
    >>> copse.asof_join([5, 1, 9], [2, 4, 8], ["a", "a", "b"], ["a", "b", "b"])
    array([ 0, -1,  2])
    """
    if (left_by is None) != (right_by is None):
        raise UsageError("give both left_by and right_by, or neither")
    rules = asof_rules(direction, allow_exact_matches, tolerance)
    call = Call(context, left, right, left_by, right_by)
    asked, key, times = _timed(call, left, left_by, "left")
    _, right_key, right_times = _timed(call, right, right_by, "right")
    return give_rows(asked, _core.asof_join(key, times, right_key, right_times, rules, False))


class AsofJoiner:
    """The right side of `asof_join`, prepared once for many left sides.

    Parameters
    ----------
    right, right_by, context
        As for `asof_join`.

    Examples
    --------
    >>> joiner = copse.AsofJoiner([2, 4, 8], ["a", "b", "b"])
    >>> joiner.probe([5, 1, 9], ["a", "a", "b"], tolerance=2)
    array([-1, -1,  2])
    """

    def __init__(
        self, right: Values, right_by: Values = None, *, context: Context | None = None
    ) -> None:
        call = Call(context, right, right_by)
        _, key, times = _timed(call, right, right_by, "right")
        self._inner = _core.AsofJoiner.of(key, times)
        self.context, self._objects = call.context, call.objects

    def probe(
        self,
        left: Values,
        left_by: Values = None,
        direction: str = "backward",
        allow_exact_matches: bool = True,
        tolerance: Any = None,
    ) -> Answer:
        """Give a right row for each left time, or -1. The arguments are as for `asof_join`."""
        rules = asof_rules(direction, allow_exact_matches, tolerance)
        call = Call(self.context)
        call.objects, call.takes_objects = dict(self._objects), bool(self._objects)
        asked, key, times = _timed(call, left, left_by, "left")
        return give_rows(asked, self._inner.probe(key, times, rules))
