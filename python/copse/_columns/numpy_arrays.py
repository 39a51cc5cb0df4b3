"""NumPy's arrays of any dtype and layout, but for those of objects."""

from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .source import Kind, Rows, Source

_MISSING: dict[str, float | str] = {"f": np.nan, "M": "NaT", "m": "NaT"}


@cache
def usable(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], str]:
    """A dtype that the core reads and that holds every value of this one, and its type there."""
    if dtype.kind in "SU":
        return dtype.newbyteorder("="), "str" if dtype.kind == "U" else "padded bytes"
    if dtype.kind in "Mm":
        unit = np.datetime_data(dtype)[0]
        if unit in ("Y", "M"):
            unit = "D" if dtype.kind == "M" else "M"
        dtype = np.dtype(f"{dtype.kind}8[{'s' if unit == 'generic' else unit}]")
    elif dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise WrongTypeError(
            f"a column of {dtype} is not supported; give real numbers, times, str or bytes"
        )
    return dtype.newbyteorder("="), dtype.name.replace("float16", "float32")


def _exactly(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if array.dtype == np.dtype("m8") and not np.isnat(array).all():
        raise WrongTypeError("a timedelta64 needs a unit")
    if dtype.kind not in "Mm" or np.datetime_data(array.dtype)[0] == "generic":
        return array.astype(dtype)
    # NumPy tells of some overflows, since 2.5.
    with suppress(OverflowError):
        converted = array.astype(dtype)
        if np.array_equal(converted.astype(array.dtype), array, equal_nan=True):
            return converted
    raise UsageError(f"some of these {array.dtype} are out of the range of {dtype}")


def read(
    device: _core.Context,
    array: NDArray[Any],
    mask: NDArray[np.bool_] | None = None,
    type_: str | None = None,
) -> Column:
    """Of one dimension, where it lies. NaT is a null."""
    if array.dtype.kind != "V" or type_ is None:
        dtype, own_type = usable(array.dtype)
        array, type_ = array if dtype == array.dtype else _exactly(array, dtype), type_ or own_type
    mask = None if mask is None else np.ascontiguousarray(mask)
    return Column.of_array(device, array[:, None].view(np.uint8), array.dtype.kind, type_, mask)


def zoned(dtype: np.dtype[Any], zone: Any) -> str:
    """The type of such instants in a `tzinfo`, by a name of it that Arrow knows."""
    offset = zone.utcoffset(None)
    if offset is None or hasattr(zone, "key"):
        name = str(getattr(zone, "_filename", zone)).rpartition("zoneinfo/")[2]
    else:
        hours, minutes = divmod(int(abs(offset).total_seconds()) // 60, 60)
        name = f"{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
    return f"{usable(dtype)[1][:-1]}, {name}]"


def is_zoned(type_: str) -> bool:
    return type_.startswith("datetime64") and "," in type_


@cache
def dtype_of(type_: str) -> np.dtype[Any]:
    """That of its values in NumPy: without a zone, and `object` for those that it lacks."""
    if type_.startswith("datetime64"):
        return np.dtype(type_.partition(",")[0].removesuffix("]") + "]")
    is_numpys = type_.startswith(("bool", "int", "uint", "float", "timedelta64"))
    return np.dtype(type_ if is_numpys else object)


def filled(column: Column, dtype: np.dtype[Any], missing: float | str) -> NDArray[Any]:
    """Its elements, with `missing` for each null."""
    column = column.filled_on_device(int.from_bytes(np.array(missing, dtype).tobytes(), "little"))
    values = column.elements()[0].view(dtype)
    nulls = None if column.has_sentinels else column.nulls()
    if nulls is not None:
        values[nulls] = missing
    return values


def numbers(column: Column, dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    """Its elements, with NaN or NaT for each null; in a dtype that has neither, they are masked."""
    dtype = dtype or dtype_of(column.type)
    values = filled(column, dtype, _MISSING.get(dtype.kind, 0))
    nulls = None if dtype.kind in _MISSING or column.has_sentinels else column.nulls()
    return values if nulls is None else np.ma.MaskedArray(values, nulls)


def write(column: Column, kind: Kind) -> NDArray[Any]:
    column = column.decoded()
    if dtype_of(column.type) == np.object_:
        return Kind("objects").write(column)  # type: ignore[no-any-return]
    if not kind.is_masked:
        return numbers(column)
    nulls = column.nulls()
    return np.ma.MaskedArray(numbers(column), np.ma.nomask if nulls is None else nulls)


def is_masked(array: NDArray[Any]) -> bool:
    # Naming that class imports its module.
    return type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)


class NumpySource(Source):
    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape  # type: ignore[no-any-return]

    @property
    def kind(self) -> Kind:
        return Kind("numpy_arrays", is_masked=is_masked(self.values))

    def _read(self) -> Column:
        mask = np.ma.getmaskarray(self.values).ravel() if is_masked(self.values) else None
        return read(self.reading.device, np.asarray(self.values).reshape(-1), mask)

    def carrier(self) -> Column | None:
        if self.values.dtype != dtype_of(self.column.type):
            return None
        # A gap then becomes a NaN as it is fetched.
        return self.column if is_masked(self.values) else self.column.nans_as_nulls()

    def take_itself(self, rows: Rows) -> Any:
        flat = self.values.reshape(-1)
        if not rows.has_gaps:
            return flat[rows.positions]
        values = flat[rows.positions] if len(flat) else np.zeros(len(rows.positions), flat.dtype)
        gaps = rows.positions < 0
        if is_masked(flat) or flat.dtype.kind not in "fcMmO":
            return np.ma.masked_where(gaps, values)
        values[gaps] = None if flat.dtype == np.object_ else _MISSING.get(flat.dtype.kind, np.nan)
        return values
