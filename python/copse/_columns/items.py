"""The values of a column one by one, for callers that know no library that it came from."""

import datetime
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Column
from .._errors import UsageError
from . import numpy_arrays
from .source import Kind


def zone_in(type_: str) -> datetime.tzinfo | None:
    """That of a type of instants with a zone."""
    name = type_[:-1].partition(", ")[2]
    if name == "UTC":
        return datetime.UTC
    from zoneinfo import ZoneInfo

    try:
        if re.fullmatch(r"[+-]\d\d:?\d\d", name):
            return datetime.datetime.strptime(name, "%z").tzinfo
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(
            f"the time zone {name!r} is unknown here; give one such as UTC, Europe/Oslo or +02:00"
        ) from None


def _kind_of(type_: str) -> Kind:
    return Kind("objects", zone=zone_in(type_) if numpy_arrays.is_zoned(type_) else None)


def _pythons_times(times: NDArray[Any]) -> NDArray[np.object_]:
    """NumPy would give the count of a time that Python's classes lack. That one stays NumPy's."""
    is_fine = np.datetime_data(times.dtype)[0] in ("ns", "ps", "fs", "as")
    coarse = times.astype(f"{times.dtype.kind}8[us]") if is_fine else times
    objects = coarse.astype(object)
    lacking = np.fromiter(map(isinstance, objects, [int] * len(objects)), np.bool_, len(objects))
    lacking |= (coarse != times) & ~np.isnat(times)
    objects[lacking] = np.fromiter(times[lacking], object)
    return objects


def objects_of(column: Column) -> NDArray[np.object_]:
    """With None for a null."""
    column = column.decoded()
    values = _kind_of(column.type).write(column)
    objects = _pythons_times(values) if values.dtype.kind in "Mm" else values.astype(object)
    if (nulls := column.nulls()) is not None:
        objects[nulls] = None
    return objects


def only_value(one_row: Column) -> Any:
    """One of NumPy's scalars where that has the type, or else an object. None for a null."""
    return None if one_row.null_count() else _kind_of(one_row.type).write(one_row)[0]
