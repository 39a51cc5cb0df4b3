"""Brings columns back to the host."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._columns import Column, bytes_of
from ._core import Context, Data
from ._errors import UsageError
from ._types import BYTES, TEXT, UNKNOWN


def numbers(device: Context, data: Data, dtype: DTypeLike) -> NDArray[Any]:
    out = np.empty(len(data), dtype)
    _core.copy_out(device, data, bytes_of(out), False)
    return out


def rows(device: Context, data: Data) -> NDArray[np.int64]:
    out = np.empty(len(data), np.int64)
    _core.copy_out(device, data, bytes_of(out), True)
    return out


def _strings(device: Context, column: Column) -> NDArray[np.object_]:
    offsets, characters = column.data.text_parts()
    parts = numbers(device, offsets, np.uint64), numbers(device, characters, np.uint8)
    try:
        texts = _core.unpack_strings(*parts, column.type != BYTES)
    except UnicodeDecodeError as cause:
        # Strings from C++ may be any bytes.
        if column.type != TEXT:
            raise UsageError(f"a string is not UTF-8 ({cause}); give the column as bytes") from None
        texts = _core.unpack_strings(*parts, False)
    return np.fromiter(texts, object, len(texts))


def masked(device: Context, column: Column) -> NDArray[Any]:
    """A masked array, if it has nulls."""
    if column.type == UNKNOWN:
        return np.full(len(column), None if len(column) else 0.0)
    if column.type.is_text:
        array: NDArray[Any] = _strings(device, column.blanked(device))
    else:
        array = numbers(device, column.blanked(device).data, column.type.dtype)
    nulls = None if column.nulls is None else numbers(device, column.nulls, np.bool_)
    return array if nulls is None or not nulls.any() else np.ma.MaskedArray(array, nulls)


def filled(array: NDArray[Any]) -> NDArray[Any]:
    """With None, NaN or NaT for each null; in a type that has none of these, they stay masked."""
    if type(array) is np.ndarray or array.dtype.kind in "biu":
        return array
    plain = np.ma.getdata(array)
    plain[np.ma.getmask(array)] = {"f": np.nan, "M": "NaT", "m": "NaT"}.get(array.dtype.kind)
    return plain


def values(device: Context, column: Column) -> NDArray[Any]:
    return filled(masked(device, column))
