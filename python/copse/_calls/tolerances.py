"""The options of an as-of join, whose tolerance may be written in many ways."""

import datetime
import math
from typing import Any

import numpy as np

from .. import _core
from .._columns.durations import count_and_unit
from .._core import Direction
from .._errors import WrongTypeError, check_choice


def _distance(tolerance: Any) -> tuple[int, float, str, int]:
    """A count as a whole part and the rest, its unit, and its decimal scale."""
    unit, scale = "", 0
    if isinstance(tolerance, str | datetime.timedelta | np.timedelta64):
        tolerance, name = count_and_unit(tolerance, "the tolerance")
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
