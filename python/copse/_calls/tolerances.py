"""The options of an as-of join, whose tolerance may be written in many ways."""

import datetime
import math
import re
from typing import Any

import numpy as np

from .. import _core
from .._core import Direction
from .._errors import UsageError, WrongTypeError, check_choice

_NANOSECONDS = {
    name: count
    for names, count in {
        "ns": 1,
        "us µs": 10**3,
        "ms": 10**6,
        "s sec second seconds": 10**9,
        "m min minute minutes": 60 * 10**9,
        "h hour hours": 3600 * 10**9,
        "d D day days": 86400 * 10**9,
        "w W week weeks": 604800 * 10**9,
    }.items()
    for name in names.split()
}
_PART = r"\s*(\d+)(?:\.(\d+))?\s*([a-zA-Zµ]+)\s*"


def _count_and_unit(span: Any) -> tuple[int, str]:
    span = getattr(span, "asm8", span)
    if isinstance(span, datetime.timedelta):
        # NumPy would wrap a long one.
        return span // datetime.timedelta.resolution, "us"
    if isinstance(span, np.timedelta64):
        unit, multiple = np.datetime_data(span.dtype)
        count = int(span.astype(np.int64)) * multiple
        if unit == "generic" and count > 0:
            raise WrongTypeError(f"the tolerance {span!r} needs a unit")
        return (12 * count, "M") if unit == "Y" else (count, unit.replace("generic", "s"))
    parts = re.findall(_PART, span)
    if not parts or re.sub(_PART, "", span) or any(unit not in _NANOSECONDS for *_, unit in parts):
        raise UsageError(
            f'the tolerance is {span!r}; write it as "1s" or "2h30m", in the units ns, us, ms, '
            "s, m, h, d and w"
        )
    return sum(int(a + b) * _NANOSECONDS[unit] // 10 ** len(b) for a, b, unit in parts), "ns"


def _distance(tolerance: Any) -> tuple[int, float, str, int]:
    """A count as a whole part and the rest, its unit, and its decimal scale."""
    unit, scale = "", 0
    if isinstance(tolerance, str | datetime.timedelta | np.timedelta64):
        tolerance, name = _count_and_unit(tolerance)
        unit = f"timedelta64[{name}]"
    elif type(tolerance).__name__ == "Decimal":
        scale = min(max(-tolerance.as_tuple().exponent, 0), 38) if tolerance.is_finite() else 0
        tolerance = int(tolerance.scaleb(scale)) if tolerance.is_finite() else float(tolerance)
    if isinstance(tolerance, float | np.floating):
        return 0, float(tolerance), unit, scale
    if not isinstance(tolerance, int | np.integer):
        raise WrongTypeError(f"the tolerance is {tolerance!r}; give a number or a timedelta")
    whole = min(max(int(tolerance), 0), 2**64 - 1)
    rest = max(int(tolerance) - whole, -1)
    return whole, rest if rest < 2**1023 else math.inf, unit, scale


def asof_rules(direction: str, exact: bool, tolerance: Any) -> _core.AsofRules:
    check_choice("direction", direction, Direction.__members__)
    distance = None if tolerance is None else _distance(tolerance)
    return _core.AsofRules(Direction[direction], bool(exact), distance)
