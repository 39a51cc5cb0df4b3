"""Lists, and arrays of Python's objects."""

import datetime
import sys
from contextlib import suppress
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Column
from .._errors import UsageError, WrongTypeError
from . import numpy_arrays
from .numpy_arrays import NumpySource, dtype_of, is_masked, is_zoned
from .source import OBJECT_TYPE, Kind, Reading, Rows

STRINGS = ("str", "text", "bytes", "padded bytes")
_EPOCH = datetime.datetime(1970, 1, 1)
_TICK = datetime.timedelta.resolution
_HALVES = np.dtype("i8,u8")


def _loaded(*names: str) -> tuple[Any, ...]:
    """Those of these members of modules that the user may have made objects with."""
    parts = [name.rpartition(".") for name in names]
    return tuple(getattr(sys.modules[one], name) for one, _, name in parts if one in sys.modules)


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


def _since_epoch(items: NDArray[np.object_], zone: Any) -> Any:
    try:
        return items - _EPOCH.replace(tzinfo=zone and datetime.UTC)
    except TypeError:
        raise WrongTypeError("some of these times have a time zone, and others none") from None


def _decimals(items: NDArray[np.object_]) -> tuple[NDArray[Any], str]:
    exponents = [0 if isinstance(one, int) else one.as_tuple().exponent for one in items]
    if not all(isinstance(one, int) and abs(one) <= 38 for one in exponents):
        raise UsageError("a Decimal is NaN or infinite, or has more than 38 digits")
    scale = max(0, -min(exponents))
    whole = [top * 10**scale // bottom for top, bottom in (one.as_integer_ratio() for one in items)]
    digits = len(str(max(map(abs, whole))))
    if digits > 38:
        raise UsageError(f"these decimals need {digits} digits, but may have at most 38")
    packed = b"".join(one.to_bytes(16, "little", signed=True) for one in whole)
    return np.frombuffer(packed, "V16"), f"decimal({18 if digits <= 18 else 38}, {scale})"


def zone_of(items: NDArray[np.object_]) -> Any:
    """The one that all have, or UTC if they have several, or None."""
    # Not every zone can be hashed.
    zones = {str(zone): zone for one in items if (zone := getattr(one, "tzinfo", None))}
    return datetime.UTC if len(zones) > 1 else next(iter(zones.values()), None)


def _as_array(items: NDArray[np.object_], classes: set[type]) -> tuple[NDArray[Any], str | None]:
    """Values without nulls, and their type if it is not that of their dtype."""
    # NumPy's own conversions of these take ten times as long.
    if classes == {datetime.date}:
        days = np.fromiter(map(datetime.date.toordinal, items), np.int64, len(items))
        return (days - _EPOCH.toordinal()).view("M8[D]"), None
    if classes == {datetime.datetime}:
        zone = zone_of(items)
        ticks = (_since_epoch(items, zone) // _TICK).astype(np.int64).view("M8[us]")
        return ticks, zone and numpy_arrays.zoned(ticks.dtype, zone)

    def all_are(*wanted: type) -> bool:
        return all(issubclass(one, wanted) for one in classes)

    if all_are(datetime.timedelta, np.timedelta64):
        return _times(items, "m"), None
    if all_are(datetime.date, np.datetime64):
        if (zone := zone_of(items)) is None:
            return _times(items, "M"), None
        spans = _times(_since_epoch(items, zone), "m")
        instants = spans.view(spans.dtype.str.replace("m8", "M8"))
        return instants, numpy_arrays.zoned(instants.dtype, zone)
    if all_are(datetime.time) and zone_of(items) is None:
        return np.array(
            [datetime.datetime.combine(_EPOCH, one) for one in items], "M8[us]"
        ), "time[us]"
    if all_are(*_loaded("pandas.Period")) and len({one.freqstr for one in items}) == 1:
        return np.array([one.ordinal for one in items]), f"tagged[period[{items[0].freqstr}]]"
    if np.timedelta64 not in classes and np.longdouble not in classes:
        if all_are(bool, np.bool_):
            return items.astype(np.bool_), None
        if len(classes) == 1 and all_are(np.integer, np.floating):
            return items.astype(next(iter(classes))), None
        if all_are(int, float, np.bool_, np.integer, np.floating):
            return _numbers(items, not all_are(int, np.bool_, np.integer)), None
        if all_are(int, *_loaded("decimal.Decimal")):
            return _decimals(items)
    raise WrongTypeError(
        f"a column of {' and '.join(sorted(one.__name__ for one in classes))} is not supported; "
        "give only numbers, times, str or bytes, and a tuple of columns for a key of several"
    )


def _null_objects() -> list[Any]:
    return [None, *_loaded("pandas.NA", "pandas.NaT", "numpy.ma.masked")]


def _read_without(reading: Reading, array: NDArray[np.object_], nulls: NDArray[np.bool_]) -> Column:
    items = array[~nulls]
    classes = set(map(type, items))
    if not classes:
        return Column.of_nulls(reading.device, len(array), "null")
    if issubclass(next(iter(classes)), _loaded("uuid.UUID")) and len(classes) == 1:
        return read(reading, np.array([getattr(one, "bytes", None) for one in array], object))
    present, type_ = _as_array(items, classes)
    values = np.zeros(len(array), present.dtype)
    values[~nulls] = present
    return numpy_arrays.read(reading.device, values, nulls, type_)


def numbered(reading: Reading, array: NDArray[np.object_]) -> Column:
    """As `OBJECT_TYPE`."""
    known = reading.objects
    try:
        numbers = np.fromiter((known.setdefault(one, len(known)) for one in array), np.int64)
    except TypeError as cause:
        raise WrongTypeError(f"these objects cannot be keys: {cause}") from None
    nulls = np.frombuffer(_core.flag_nulls(array, _null_objects(), True), np.bool_)
    return numpy_arrays.read(reading.device, numbers, nulls, OBJECT_TYPE)


def read(reading: Reading, array: NDArray[np.object_], nan_is_null: bool = False) -> Column:
    """A NaN is also a null if the others are no floats."""
    if distinct := _core.distinct_objects(reading.device, array):
        firsts, codes = distinct
        once = _read_each(reading, array[numpy_arrays.numbers(firsts)], nan_is_null)
        return _core.take([once], codes)[0]
    return _read_each(reading, array, nan_is_null)


def _read_each(reading: Reading, array: NDArray[np.object_], nan_is_null: bool) -> Column:
    if (column := _core.pack_objects(reading.device, array, _null_objects())) is not None:
        return column.nans_as_nulls() if nan_is_null else column
    nulls, missing = [
        np.frombuffer(_core.flag_nulls(array, _null_objects(), with_nans), np.bool_)
        for with_nans in (False, True)
    ]
    try:
        if not nan_is_null and not np.array_equal(nulls, missing):
            with suppress(UsageError, WrongTypeError):
                return _read_without(reading, array, nulls)
        return _read_without(reading, array, missing)
    except (UsageError, WrongTypeError):
        if not reading.takes_objects:
            raise
        return numbered(reading, array)


def _strings(column: Column) -> list[Any]:
    offsets, characters = column.elements()
    parts = offsets.view(np.uint64), characters
    try:
        return _core.unpack_strings(*parts, column.type in ("str", "text"))
    except UnicodeDecodeError as cause:
        # Strings from C++ may be any bytes.
        if column.type != "text":
            raise UsageError(f"a string is not UTF-8 ({cause}); give the column as bytes") from None
        return _core.unpack_strings(*parts, False)


def _in_zone(since: datetime.timedelta, zone: Any) -> datetime.datetime:
    epoch = _EPOCH.replace(tzinfo=datetime.UTC)
    try:
        return (epoch + since).astimezone(zone)
    except OverflowError:
        # In UTC, it lies just beyond Python's years.
        inward = datetime.timedelta(-2 if since.days > 0 else 2)
        return (epoch + (since + inward)).astimezone(zone) - inward


def _items(column: Column, kind: Kind) -> Any:
    name, _, details = column.type.replace("(", "[").partition("[")
    zone = kind.zone
    if kind.has_uuids and name == "bytes":
        from uuid import UUID

        return [UUID(bytes=one) if len(one) == 16 else one for one in _strings(column)]
    if name in STRINGS:
        return _strings(column)
    if name == "null":
        return [None] * len(column)
    if name == "decimal":
        from decimal import Decimal

        precision, scale = map(int, details[:-1].split(","))
        parts = column.elements()[0].view(np.int64 if precision <= 18 else _HALVES).tolist()
        whole = parts if precision <= 18 else [(high << 64) + low for high, low in parts]
        return [Decimal(f"{one}e-{scale}") for one in whole]
    if details.startswith("period"):
        return Kind("pandas_arrays").write(column).astype(object)
    if name == "tagged" or (name != "time" and zone is None):
        return (
            column.elements()[0]
            .view(np.int64 if name == "tagged" else dtype_of(column.type))
            .tolist()
        )
    times = numpy_arrays.numbers(column, np.dtype(f"M8[{details[:-1].partition(',')[0]}]"))
    if not np.array_equal(times.astype("M8[us]"), times, equal_nan=True):
        if name == "time":
            raise UsageError("Python's times of day cannot hold nanoseconds; take them in Arrow")
        return Kind("pandas_arrays").write(column).tz_convert(zone).astype(object)
    ticks = np.where(np.isnat(times), 0, times.astype("M8[us]").view(np.int64)).tolist()
    if name == "time":
        return [(_EPOCH + tick * _TICK).time() for tick in ticks]
    return [_in_zone(tick * _TICK, zone) for tick in ticks]


def _is_plain(column: Column) -> bool:
    """Whether NumPy holds all that it says, with no mask."""
    kind = dtype_of(column.type).kind
    return kind != "O" and not is_zoned(column.type) and (kind in "fMm" or not column.null_count())


def write(column: Column, kind: Kind) -> NDArray[Any]:
    """In a dtype of NumPy's where that changes no value."""
    column = column.decoded()
    if _is_plain(column) or (dtype_of(column.type).kind == "M" and kind.zone is None):
        return numpy_arrays.numbers(column)
    if column.type == "null" and not len(column):
        return np.empty(0)
    values = np.fromiter(_items(column, kind), object, len(column))
    if (nulls := column.nulls()) is not None:
        values[nulls] = None
    return values


def kind_of(array: NDArray[np.object_], type_: str, kind: Kind) -> Kind:
    """With what the objects have that their type in the core does not tell."""
    if is_zoned(type_):
        return kind._replace(zone=zone_of(array.reshape(-1)))
    if type_ == "bytes":
        first = next(
            (one for one in array.flat if isinstance(one, (bytes, *_loaded("uuid.UUID")))), b""
        )
        return kind._replace(has_uuids=not isinstance(first, bytes))
    return kind


class ObjectSource(NumpySource):
    """An array of objects, or of NumPy's strings that may be missing."""

    finds_nulls = True

    @property
    def kind(self) -> Kind:
        return kind_of(self.values, self.column.type, Kind("objects"))

    def _read(self) -> Column:
        array = self.values
        if is_masked(array):
            array = np.where(np.ma.getmaskarray(array), np.array(None), array.data)
        column = read(self.reading, array.astype(object, copy=False).reshape(-1), self.nan_is_null)
        if array.dtype.kind == "T" and column.type != "str":
            return Column.of_nulls(self.reading.device, len(column), "str")
        return column

    def carrier(self) -> Column | None:
        return None


class ListSource(ObjectSource):
    """Its values come back in a dtype of NumPy's where that changes none."""

    def take_itself(self, rows: Rows) -> Any:
        type_ = self.column.type
        if (dtype_of(type_).kind != "O" and not is_zoned(type_)) or not len(self.column):
            return self.unpack(*_core.take([self.column], rows.column))
        return super().take_itself(rows)
