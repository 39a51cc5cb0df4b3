"""Reads lists, and arrays of Python's objects."""

import datetime
import sys
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UsageError, WrongTypeError
from ._types import BYTES, STR, Type


def null_flags(items: list[Any], with_nans: bool) -> NDArray[np.bool_]:
    pandas = sys.modules.get("pandas")
    masked = sys.modules.get("numpy.ma")
    nulls = [
        None,
        *([pandas.NA, pandas.NaT] if pandas else []),
        *([masked.masked] if masked else []),
    ]
    return np.frombuffer(_core.flag_nulls(items, nulls, with_nans), np.bool_)


def text_type(classes: set[type]) -> Type | None:
    if all(issubclass(one, str) for one in classes):
        return STR
    return BYTES if all(issubclass(one, bytes) for one in classes) else None


def _numbers(items: NDArray[np.object_], has_floats: bool) -> NDArray[Any]:
    if not has_floats:
        integers = list(map(int, items))
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= min(integers) and max(integers) <= np.iinfo(dtype).max:
                return np.array(integers, dtype)
    try:
        floats = items.astype(np.float64)
        large = np.isfinite(floats) & (np.abs(floats) >= 2**53)
        if list(map(int, items[large])) == list(map(int, floats[large])):
            return floats
    except OverflowError:
        pass
    raise UsageError("none of int64, uint64 and float64 holds all these numbers exactly")


def _times(items: NDArray[np.object_], kind: str) -> NDArray[Any]:
    # NumPy would drop the nanoseconds of pandas' scalars.
    exact = np.fromiter(map(hasattr, items, ["to_numpy"] * len(items)), np.bool_)
    items[exact] = list(map(methodcaller("to_numpy"), items[exact]))
    try:
        times = items.astype(f"{kind}8")
        # Before NumPy 2.5, a unit that is too fine for an item makes it wrap silently.
        wrapped = items.astype(f"{kind}8[D]") != times.astype(f"{kind}8[D]")
    except TypeError as cause:
        raise WrongTypeError(f"these times have no unit in common: {cause}") from None
    except OverflowError as cause:
        raise UsageError(f"NumPy cannot hold these times in one unit: {cause}") from None
    days = np.fromiter(map(getattr, items, ["days"] * len(items), [0] * len(items)), np.int64)
    if wrapped[~np.isnat(times)].any() or np.abs(days).max() >= 2**63 // (86400 * 10**6):
        raise UsageError(f"{times.dtype} is needed for some of these times, but cannot hold all")
    return times


def _instants(items: NDArray[np.object_]) -> NDArray[Any]:
    try:
        since = items - datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
    except TypeError:
        raise WrongTypeError("some of these times have a time zone, and others none") from None
    spans = _times(since, "m")
    return spans.view(spans.dtype.str.replace("m8", "M8"))


def as_array(items: NDArray[np.object_], classes: set[type]) -> tuple[NDArray[Any], str | None]:
    """Numbers or times without nulls, and their time zone."""

    def all_are(*wanted: type) -> bool:
        return all(issubclass(one, wanted) for one in classes)

    if all_are(datetime.timedelta, np.timedelta64):
        return _times(items, "m"), None
    if all_are(datetime.date, np.datetime64):
        zones = list(map(getattr, items, ["tzinfo"] * len(items), [None] * len(items)))
        if not any(zones):
            return _times(items, "M"), None
        # Not every zone can be hashed.
        names = set(map(str, zones))
        return _instants(items), names.pop() if len(names) == 1 else "UTC"
    if np.timedelta64 not in classes and np.longdouble not in classes:
        if all_are(bool, np.bool_):
            return items.astype(np.bool_), None
        if len(classes) == 1 and all_are(np.integer, np.floating):
            return items.astype(next(iter(classes))), None
        if all_are(int, float, np.bool_, np.integer, np.floating):
            return _numbers(items, not all_are(int, np.bool_, np.integer)), None
    raise WrongTypeError(
        f"a column of {' and '.join(sorted(one.__name__ for one in classes))} is not supported; "
        "give only numbers, times, str or bytes, and a tuple of columns for a key of several"
    )
