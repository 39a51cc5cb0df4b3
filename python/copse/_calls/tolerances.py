"""Distances between times, which may be written in many ways, and the options of an as-of join."""

import datetime
import math
from typing import Any

import numpy as np

from .. import _core
from .._columns.durations import count_and_unit
from .._core import Direction
from .._errors import WrongTypeError, check_choice


def distance_of(span: Any, name: str) -> _core.Distance:
    """`name` is such as "the tolerance"."""
    unit, scale = "", 0
    if type(span).__module__.endswith(".offsets"):
        # pandas refuses those of no fixed length.
        span = np.timedelta64(span.nanos, "ns")
    if isinstance(span, str | datetime.timedelta | np.timedelta64):
        span, unit = count_and_unit(span, name)
        unit = f"timedelta64[{unit}]"
    elif type(span).__name__ == "Decimal":
        scale = min(max(-span.as_tuple().exponent, 0), 38) if span.is_finite() else 0
        span = span.scaleb(scale)
        span = int(span) if span.is_finite() and span == int(span) else float(span)
    if isinstance(span, float | np.floating):
        return _core.Distance(0, float(span), unit, scale)
    if not isinstance(span, int | np.integer):
        raise WrongTypeError(f"{name} is {span!r}; give a number or a timedelta")
    whole = min(max(int(span), 0), 2**64 - 1)
    rest = max(int(span) - whole, -1)
    return _core.Distance(whole, rest if rest < 2**1023 else math.inf, unit, scale)


def asof_rules(direction: str, exact: bool, tolerance: Any) -> _core.AsofRules:
    check_choice("direction", direction, Direction.__members__)
    distance = None if tolerance is None else distance_of(tolerance, "the tolerance")
    return _core.AsofRules(Direction[direction], bool(exact), distance)
