"""A duration as an option, which may be a timedelta or text such as "1s"."""

import datetime
import re
from typing import Any

import numpy as np

from .._errors import UsageError, WrongTypeError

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


def count_and_unit(span: Any, name: str) -> tuple[int, str]:
    span = getattr(span, "asm8", span)
    if isinstance(span, datetime.timedelta):
        # NumPy would wrap a long one.
        return span // datetime.timedelta.resolution, "us"
    if isinstance(span, np.timedelta64):
        unit, multiple = np.datetime_data(span.dtype)
        count = int(span.astype(np.int64)) * multiple
        if unit == "generic" and count > 0:
            raise WrongTypeError(f"{name} {span!r} needs a unit")
        return (12 * count, "M") if unit == "Y" else (count, unit.replace("generic", "s"))
    parts = re.findall(_PART, span)
    if not parts or re.sub(_PART, "", span) or any(unit not in _NANOSECONDS for *_, unit in parts):
        raise UsageError(
            f'{name} is {span!r}; write it as "1s" or "2h30m", in the units ns, us, ms, '
            "s, m, h, d and w"
        )
    return sum(int(a + b) * _NANOSECONDS[unit] // 10 ** len(b) for a, b, unit in parts), "ns"
