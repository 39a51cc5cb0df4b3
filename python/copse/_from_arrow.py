"""Reads whatever has Arrow's C interface. Importing this imports pyarrow."""

import itertools
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._columns import Column, bytes_of, chained, decoded, mask_of, only_nulls
from ._core import Context, Data, Scalar
from ._errors import WrongTypeError
from ._from_numpy import numbers
from ._types import BYTES, STR

try:
    import pyarrow as pa
except ImportError as cause:
    raise WrongTypeError("Polars and Arrow columns need pyarrow: pip install pyarrow") from cause

_SAMPLED_VIEWS = 4096

_TEXT = {
    pa.string(): STR,
    pa.large_string(): STR,
    pa.string_view(): STR,
    pa.binary(): BYTES,
    pa.large_binary(): BYTES,
    pa.binary_view(): BYTES,
}


def _bytes(buffer: pa.Buffer | None) -> NDArray[np.uint8]:
    return np.frombuffer(buffer or b"", np.uint8)


def _elements(chunk: pa.Array, dtype: DTypeLike, extra: int = 0) -> NDArray[Any]:
    """Those of its second buffer."""
    if len(chunk) == 0:
        return np.zeros(extra, dtype)
    start = chunk.offset * np.dtype(dtype).itemsize
    return np.frombuffer(chunk.buffers()[1], dtype, len(chunk) + extra, start)


def _text(device: Context, chunk: pa.Array) -> Data:
    if chunk.type in (pa.string_view(), pa.binary_view()):
        views = _elements(chunk, "u4,V12")
        buffers = [Data.of_numbers(_bytes(one), Scalar.uint8) for one in chunk.buffers()[2:]]
        # A slice has all the buffers of the whole.
        step = len(views) // _SAMPLED_VIEWS + 1
        if 2 * step * views["f0"][::step].sum() < sum(map(len, buffers)):
            return _text(device, chunk.cast(pa.large_binary()))
        return _core.resolve_views(device, Data.of_numbers(bytes_of(views), Scalar.uint8), buffers)
    large = chunk.type in (pa.large_string(), pa.large_binary())
    offsets = np.require(_elements(chunk, np.uint64 if large else np.uint32, 1), np.uint64, "A")
    return Data.of_text(bytes_of(offsets), _bytes(chunk.buffers()[2]))


def _values(device: Context, chunk: pa.Array) -> Column:
    type_, types = chunk.type, pa.types
    if type_ in _TEXT:
        return Column(_text(device, chunk), _TEXT[type_])
    if types.is_fixed_size_binary(type_):
        return _values(device, chunk.cast(pa.large_binary()))
    if types.is_boolean(type_):
        return numbers(chunk.fill_null(False).to_numpy(zero_copy_only=False))
    if types.is_integer(type_) or types.is_floating(type_):
        kind = "f" if types.is_floating(type_) else "i" if types.is_signed_integer(type_) else "u"
        return numbers(_elements(chunk, f"{kind}{type_.bit_width // 8}"))
    if types.is_timestamp(type_):
        return numbers(_elements(chunk, f"M8[{type_.unit}]"), type_.tz)
    if types.is_duration(type_):
        return numbers(_elements(chunk, f"m8[{type_.unit}]"))
    if types.is_date32(type_):
        return numbers(_elements(chunk, np.int32).astype("M8[D]"))
    if types.is_date64(type_):
        return numbers(_elements(chunk, "M8[ms]"))
    raise WrongTypeError(
        f"a column of Arrow's {type_} is not supported; give integers, floats, bool, timestamps, "
        "dates, durations, strings or binaries"
    )


def _from_chunks(device: Context, chunks: list[pa.Array]) -> Column:
    if pa.types.is_null(chunks[0].type):
        return only_nulls(sum(map(len, chunks)))
    columns = []
    if pa.types.is_dictionary(chunks[0].type):
        for _, sharing in itertools.groupby(chunks, lambda chunk: _place(chunk.dictionary)):
            run = list(sharing)
            codes = _from_chunks(device, [chunk.indices for chunk in run])
            columns.append(decoded(device, _from_chunks(device, [run[0].dictionary]), codes))
    else:
        for chunk in chunks:
            column = _values(device, chunk)
            column.source = None
            if chunk.null_count:
                column.nulls = mask_of(chunk.is_null().to_numpy(zero_copy_only=False))
            columns.append(column)
    return columns[0] if len(columns) == 1 else chained(device, columns)


def _place(array: pa.Array) -> object:
    return array.offset, len(array), [buffer and buffer.address for buffer in array.buffers()]


def read(device: Context, values: Any) -> Column:
    polars = sys.modules.get("polars")
    # Polars would export the addresses of its objects.
    if polars and isinstance(values, polars.Series) and values.dtype == polars.Object:
        raise WrongTypeError("a column of Polars' Object is not supported")
    try:
        if not isinstance(values, pa.ChunkedArray):
            streams = hasattr(values, "__arrow_c_stream__")
            values = pa.chunked_array(values if streams else [pa.array(values)])
    except pa.ArrowException as cause:
        raise WrongTypeError(f"pyarrow cannot read this column: {cause}") from cause
    return _from_chunks(
        device, [one for one in values.chunks if len(one)] or [pa.nulls(0, values.type)]
    )
