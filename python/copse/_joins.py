"""The joins of columns."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _from_numpy, _keys
from ._array import Answer, give_rows
from ._columns import Column, flag_column, given_type
from ._context import Context
from ._conversion import common_type, convert, try_common_type
from ._core import Data, Direction, How, Rounding
from ._errors import UsageError, WrongTypeError, check_choice
from ._keys import Key, Values
from ._numbering import check_room, numbered_alike
from ._types import UNKNOWN, Type, check_comparable, tick, usable, widened

# The lower bits of a flag column tell which columns are null.
_UNMATCHED_BITS = (16, 17)
_WIDE_PAIR_BYTES = 16


def _matchable(
    device: _core.Context,
    sides: Sequence[Sequence[Column]],
    sizes: Sequence[int],
    nulls_equal: bool,
    unmatched: Sequence[Data | None] = (None, None),
) -> list[list[Data]]:
    """Each side's columns, of the same types, and with flags if some rows must match nothing."""
    data: list[list[Data]] = [[], []]
    masks = [[(mask, bit)] for mask, bit in zip(unmatched, _UNMATCHED_BITS)]
    for position, given in enumerate(zip(*sides)):
        check_comparable(given[0].type, given[1].type)
        pair = numbered_alike(device, given)
        # The longer side is read where it lies.
        type_ = widened(max(pair, key=lambda column: (column.type != UNKNOWN, len(column))).type)
        for side, column in enumerate(pair):
            if nulls_equal:
                masks[side].append((column.nulls, position))
                column = given_type(device, column, type_).blanked(device)
            keys, missed = convert(device, [column], [type_])
            data[side].append(keys)
            masks[side].append((missed, _UNMATCHED_BITS[side]))
    if any(mask is not None and _core.largest(device, mask) for side in masks for mask, _ in side):
        for columns, size, own in zip(data, sizes, masks):
            columns.append(flag_column(device, size, own))
    return [check_room(side) for side in data]


def match_keys(
    context: Context,
    left: Values,
    right: Values,
    how: str,
    nulls_equal: bool,
    table_bytes: int | None = None,
) -> tuple[Key, Data, Data]:
    """The left key, and the rows of each side.

    They must fit with their copies as ``int64``, or else with `table_bytes` a pair on the host.
    """
    device = context._handle
    keys = _keys.read(context, left, "left"), _keys.read(context, right, "right")
    _keys.check_width(keys[1], "right", len(keys[0].columns), "left")
    lefts, rights = _matchable(
        device, [key.columns for key in keys], list(map(len, keys)), nulls_equal
    )
    if table_bytes is not None:
        copies = table_bytes, 0
    else:
        copies = (0, _WIDE_PAIR_BYTES) if keys[0].on_device else (_WIDE_PAIR_BYTES, 0)
    return keys[0], *_core.join(device, lefts, rights, How[how], *copies)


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
    context = _keys.context_for(context, left, right)
    key, left_rows, right_rows = match_keys(context, left, right, how, nulls_equal)
    if how in ("semi", "anti"):
        return give_rows(key, left_rows)
    return give_rows(key, left_rows), give_rows(key, right_rows)


def _distance(tolerance: Any, type_: Type) -> float:
    """In the unit of the type; for times, rounded down."""
    distance: float
    if type_.kind in "Mm":
        if not isinstance(tolerance, datetime.timedelta | np.timedelta64):
            raise WrongTypeError(f"the times are {type_}, so the tolerance must be a timedelta")
        span = getattr(tolerance, "asm8", tolerance)
        if isinstance(span, datetime.timedelta):
            # NumPy would wrap a long one.
            unit, count = Type(np.dtype("m8[us]")), span // datetime.timedelta.resolution
        else:
            unit = Type(usable(span.dtype))
            name, multiple = np.datetime_data(span.dtype)
            count = int(span.astype(np.int64)) * multiple * (12 if name == "Y" else 1)
            if name == "generic" and count > 0:
                raise WrongTypeError(f"the tolerance {span!r} needs a unit")
        check_comparable(unit, Type(np.dtype(type_.dtype.str.replace("M8", "m8"))))
        distance = count * tick(unit) // tick(type_)
    elif isinstance(tolerance, int | float | np.integer | np.floating) and not isinstance(
        tolerance, np.timedelta64
    ):
        distance = tolerance.item() if isinstance(tolerance, np.generic) else tolerance
    else:
        raise WrongTypeError(f"the times are {type_}, so the tolerance must be a number")
    if not distance >= 0:
        raise UsageError(f"the tolerance is {tolerance}; give a distance that is not negative")
    return distance


def _tolerance_bits(tolerance: Any, type_: Type) -> int:
    if tolerance is None:
        return 2**64 - 1
    distance = _distance(tolerance, type_)
    if type_.kind != "f":
        return math.floor(min(distance, 2**64 - 1))
    with np.errstate(over="ignore"):
        nearest = np.array(distance if distance < 2**1023 else math.inf, type_.dtype)
    return int(np.abs(nearest).view(f"u{type_.dtype.itemsize}"))


def _comparable_times(
    device: _core.Context, left: Column, right: Column, way: Direction, exact: bool, measures: bool
) -> tuple[Column, Column, bool]:
    """In one type of key, and whether equal ones then match."""
    for column in (left, right):
        if column.type.is_text:
            raise WrongTypeError(f"the times are {column.type}; give numbers or times")
    both = (common_type if measures else try_common_type)(device, left, right)
    if both is not None:
        left, right = both
    rounding = Rounding.exact
    if both is None:
        left = _from_numpy.with_missing(device, left, True)
        # A left time's neighbour on the side of the search finds the same row.
        backward, forward = (
            (Rounding.floor, Rounding.ceiling) if exact else (Rounding.below, Rounding.above)
        )
        rounding = backward if way is Direction.backward else forward
    type_ = widened(right.type)
    lefts, rights = convert(device, [left], [type_], rounding), convert(device, [right], [type_])
    return (
        Column(lefts.data, type_, lefts.missed),
        Column(rights.data, type_, rights.missed),
        exact or both is None,
    )


def match_times(
    context: Context,
    times: tuple[Values, Values],
    by: tuple[Values, Values],
    direction: str,
    exact: bool,
    tolerance: Any,
    nulls_equal: bool,
) -> tuple[Key, Data]:
    """The left times, and a right row for each."""
    check_choice("direction", direction, Direction.__members__)
    if (by[0] is None) != (by[1] is None):
        raise UsageError("give both left_by and right_by, or neither")
    device = context._handle
    asked = _keys.read(context, times[0], "left")
    _keys.check_width(asked, "left", 1, "a column of times")
    way = Direction[direction]
    left, right = asked.columns[0], _keys.read_one(context, times[1], "right")
    typed = {left.type, right.type} != {UNKNOWN}
    measures = tolerance is not None or way is Direction.nearest
    left, right, exact = _comparable_times(device, left, right, way, bool(exact), measures)
    groups: list[list[Column]] = [[], []]
    if by[0] is not None:
        keys = _keys.read(context, by[0], "left_by"), _keys.read(context, by[1], "right_by")
        _keys.check_width(keys[1], "right_by", len(keys[0].columns), "left_by")
        for name, key, side in zip(("left", "right"), keys, (left, right)):
            if len(key) != len(side):
                raise UsageError(f"{name} has {len(side)} rows, but {name}_by has {len(key)}")
        groups = [key.columns for key in keys]
    lefts, rights = _matchable(
        device, groups, [len(left), len(right)], nulls_equal, [left.nulls, right.nulls]
    )
    limit = _tolerance_bits(tolerance if typed else None, left.type)
    return asked, _core.asof_join(device, lefts, left.data, rights, right.data, way, exact, limit)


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
    tolerance : number or timedelta, optional
        The largest distance that matches.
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
    context = _keys.context_for(context, left, right, left_by, right_by)
    key, rows = match_times(
        context,
        (left, right),
        (left_by, right_by),
        direction,
        allow_exact_matches,
        tolerance,
        False,
    )
    return give_rows(key, rows)
