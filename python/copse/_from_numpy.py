"""Reads NumPy's arrays of any dtype and layout."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _objects
from ._columns import Column, bytes_of, mask_of, only_nulls
from ._core import Context, Data
from ._errors import UsageError, WrongTypeError
from ._types import BYTES, STR, Type, stored, usable


def _exactly(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.kind not in "Mm" or np.datetime_data(array.dtype)[0] == "generic":
        return array.astype(dtype)
    # NumPy tells of some overflows, since 2.5.
    with suppress(OverflowError):
        converted = array.astype(dtype)
        if np.array_equal(converted.astype(array.dtype), array, equal_nan=True):
            return converted
    raise UsageError(f"some of these {array.dtype} are out of the range of {dtype}")


def numbers(array: NDArray[Any], zone: str | None = None) -> Column:
    """Of one dimension. Where the library can read it, it stays where it lies."""
    dtype = usable(array.dtype)
    source = None
    if dtype != array.dtype:
        if array.dtype == np.dtype("m8") and not np.isnat(array).all():
            raise WrongTypeError("a timedelta64 needs a unit")
        source, array = array, _exactly(array, dtype)
    if not (array.flags.c_contiguous and array.flags.aligned):
        array = array.copy()
    type_ = Type(dtype, zone)
    return Column(Data.of_numbers(bytes_of(array), stored(type_)), type_, None, source)


def with_missing(device: Context, column: Column, nan_is_null: bool) -> Column:
    """Flags each NaT as null, and if asked, each NaN."""
    if column.type.kind in ("Mmf" if nan_is_null else "Mm"):
        return column.with_nulls(device, _core.flag_missing(device, column.data))
    return column


def _from_objects(array: NDArray[Any], nan_is_null: bool) -> Column:
    items = array.tolist()
    classes = set(map(type, items))
    # Among strings and times, a NaN can only mean that there is none.
    others = {one for one in classes if not issubclass(one, int | float | np.number | np.bool_)}
    nulls = _objects.null_flags(items, False)
    if nulls.any():
        classes = set(map(type, array[~nulls]))
    if any(issubclass(one, float) for one in classes) and (nan_is_null or classes & others):
        nulls = _objects.null_flags(items, True)
        classes = set(map(type, array[~nulls]))
    if not classes:
        return only_nulls(len(items))
    text = _objects.text_type(classes)
    if text is not None:
        return Column(_core.pack_strings(items), text, mask_of(nulls))
    present, zone = _objects.as_array(array[~nulls], classes)
    values = np.zeros(len(items), present.dtype)
    values[~nulls] = present
    column = numbers(values, zone)
    column.nulls = mask_of(nulls)
    return column


def read(device: Context, array: NDArray[Any], nan_is_null: bool) -> Column:
    """In C order."""
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        masked = array.ravel()
        hidden = np.ma.getmaskarray(masked)
        values = masked.data
        if array.dtype == object:
            values = np.where(hidden, np.array(None), values)
        column = read(device, values, nan_is_null).with_nulls(device, mask_of(hidden))
        column.source = masked
        return column
    array = np.asarray(array).reshape(-1)
    kind = array.dtype.kind
    if kind in "US":
        return Column(
            _core.pack_strings(array.tolist()), STR if kind == "U" else BYTES, None, array
        )
    if kind in "OT":
        column = _from_objects(array.astype(object, copy=False), nan_is_null)
        column.source = array
    else:
        column = numbers(array)
    return with_missing(device, column, nan_is_null)
