"""What a column's elements mean, and how the library holds them."""

import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ._core import Scalar
from ._errors import WrongTypeError

_ATTOSECONDS = {
    **{unit: 1000**power for power, unit in enumerate(["as", "fs", "ps", "ns", "us", "ms", "s"])},
    **{
        unit: count * 10**18
        for unit, count in {"m": 60, "h": 3600, "D": 86400, "W": 604800}.items()
    },
}


class Type(NamedTuple):
    """Of the kinds of dtype, U is str, S bytes, O either, and V that of a column without values."""

    dtype: np.dtype[Any]
    zone: str | None = None

    @property
    def kind(self) -> str:
        return self.dtype.kind

    @property
    def is_text(self) -> bool:
        return self.dtype.kind in "USO"

    def __str__(self) -> str:
        name = {"U": "str", "S": "bytes", "O": "text", "V": "null"}.get(self.kind, self.dtype.name)
        return name if self.zone is None else f"{name[:-1]}, {self.zone}]"


BOOL, INT64, ROW, FLOAT64, STR, BYTES, TEXT, UNKNOWN = (
    Type(np.dtype(code)) for code in ["?", "i8", "u4", "f8", "U", "S", "O", "V"]
)


def parse(name: str) -> Type | None:
    """The type that `str` gives this name."""
    time = re.fullmatch(r"(datetime64|timedelta64)\[(\w+)(?:, (.+))?\]", name)
    if time and (time[2] in _ATTOSECONDS or name == "timedelta64[M]"):
        return Type(np.dtype(f"{time[1]}[{time[2]}]"), time[3])
    if name == "bool" or name in Scalar.__members__.keys() - {"none", "text"}:
        return Type(np.dtype(name))
    return {"str": STR, "bytes": BYTES}.get(name)


@cache
def usable(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A dtype that the library can read, and that holds every value of this one."""
    if dtype.kind in "Mm":
        unit, _ = np.datetime_data(dtype)
        if unit in ("Y", "M"):
            unit = "D" if dtype.kind == "M" else "M"
        return np.dtype(f"{dtype.kind}8[{'s' if unit == 'generic' else unit}]")
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise WrongTypeError(
            f"a column of {dtype} is not supported; give real numbers, times, str or bytes"
        )
    return np.dtype(f"{dtype.kind}{max(dtype.itemsize, 4 if dtype.kind == 'f' else 1)}")


@cache
def stored(type_: Type) -> Scalar:
    if type_.is_text:
        return Scalar.text
    names = {"b": "uint8", "V": "uint8", "M": "int64", "m": "int64"}
    return Scalar[names.get(type_.kind, type_.dtype.name)]


@cache
def widened(type_: Type) -> Type:
    """The type as a key, which has 32 bits or more."""
    if type_.is_text or type_.dtype.itemsize >= 4:
        return type_
    return Type(np.dtype("i4")) if type_.kind == "i" else ROW


def _family(type_: Type) -> object:
    if type_.kind in "Mm":
        return type_.kind, type_.zone is None, np.datetime_data(type_.dtype)[0] == "M"
    return "number" if type_.kind in "biuf" else type_.kind


@cache
def check_comparable(one: Type, other: Type) -> None:
    either_text = TEXT in (one, other) and one.is_text and other.is_text
    if UNKNOWN not in (one, other) and _family(one) != _family(other) and not either_text:
        zones = "; give both a time zone, or neither" if one.kind == other.kind == "M" else ""
        raise WrongTypeError(f"{one} cannot be compared with {other}{zones}")


def tick(type_: Type) -> int:
    """The length of a time's unit, in a measure common to all that it compares with; or else 1."""
    return _ATTOSECONDS.get(np.datetime_data(type_.dtype)[0], 1) if type_.kind in "Mm" else 1


@cache
def holds_all(wide: Type, narrow: Type) -> bool:
    if narrow.kind in "iu" and wide.kind == "f":
        return narrow.dtype.itemsize < wide.dtype.itemsize
    if narrow.kind in "biuf":
        return np.can_cast(narrow.dtype, wide.dtype)
    return narrow == UNKNOWN or tick(wide) == tick(narrow)
