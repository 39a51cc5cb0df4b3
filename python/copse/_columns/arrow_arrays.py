"""Whatever has Arrow's C interface. Only values that come back need pyarrow."""

import sys
from contextlib import suppress
from typing import Any

from .. import _core
from .._core import Column
from .._errors import WrongTypeError
from .source import Kind, Rows, Source


def _is_pyarrows(values: Any) -> bool:
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(values, arrow.Array | arrow.ChunkedArray)


def _exportable(array: Any) -> Any:
    """pyarrow up to 23 at least leaves a null buffer in a cast to views, and then crashes on it."""
    arrow, type_ = _pyarrow(), array.type
    if "string_view" not in str(type_) and "binary_view" not in str(type_):
        return array
    if isinstance(array, arrow.ChunkedArray):
        return arrow.chunked_array(map(_exportable, array.chunks), type_)
    if arrow.types.is_dictionary(type_):
        values = _exportable(array.dictionary)
        return type(array).from_arrays(array.indices, values, ordered=type_.ordered, safe=False)
    buffers, children = array.buffers(), None
    if arrow.types.is_struct(type_) and array.offset == 0:
        children = [_exportable(array.field(number)) for number in range(type_.num_fields)]
    elif hasattr(array, "values"):
        children = [_exportable(array.values)]
    elif len(buffers) != 3 or buffers[2] is not None:
        return array
    own = buffers[: type_.num_buffers]
    return arrow.Array.from_buffers(type_, len(array), own, -1, array.offset, children)


def read(device: _core.Context, values: Any) -> Column:
    values = _exportable(values) if _is_pyarrows(values) else values
    if hasattr(values, "__arrow_c_array__"):
        return Column.of_arrow_array(device, *values.__arrow_c_array__())
    return Column.of_arrow_stream(device, values.__arrow_c_stream__())


def _pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError as cause:
        raise WrongTypeError("values in Arrow's form need pyarrow: pip install pyarrow") from cause
    return pyarrow


def _with_distinct_categories(array: Any) -> Any:
    """Those of several chunks lie end to end, and pandas takes no category twice."""
    arrow = _pyarrow()
    with suppress(arrow.ArrowNotImplementedError):
        coded = array.dictionary.dictionary_encode()
        if len(coded.dictionary) < len(array.dictionary):
            codes = coded.indices.take(array.indices)
            return arrow.DictionaryArray.from_arrays(
                codes, coded.dictionary, ordered=array.type.ordered
            )
    return array


def write(column: Column, kind: Kind) -> Any:
    arrow = _pyarrow()
    array, type_ = arrow.array(column), None if kind.widens else kind.dtype
    if column.categories is not None:
        array = _with_distinct_categories(array)
    elif type_ is not None and arrow.types.is_dictionary(type_):
        type_ = type_.value_type
    if type_ is not None and type_ not in (array.type, arrow.float16()):
        # Its own type may be too narrow for so many strings or categories.
        with suppress(arrow.ArrowInvalid, arrow.ArrowNotImplementedError):
            if isinstance(type_, arrow.BaseExtensionType):
                return type_.wrap_array(array.cast(type_.storage_type))
            narrow = array.cast(type_)
            # That cast alone drops a time of day without a word.
            if type_ != arrow.date64() or narrow.cast(array.type).equals(array):
                return _exportable(narrow)
    return array


def write_any(column: Column, kind: Kind | None) -> Any:
    """For a column from any library, or from none."""
    return write(column, kind if kind and kind.module == "arrow_arrays" else Kind("arrow_arrays"))


def _without_views(type_: Any) -> Any:
    """pyarrow cannot take views."""
    arrow = _pyarrow()
    types = arrow.types
    fields = [type_.field(number) for number in range(type_.num_fields)]
    fields = [field.with_type(_without_views(field.type)) for field in fields]
    if types.is_struct(type_):
        return arrow.struct(fields)
    if types.is_large_list(type_):
        return arrow.large_list(*fields)
    if types.is_list(type_) or types.is_fixed_size_list(type_):
        return arrow.list_(*fields, getattr(type_, "list_size", -1))
    if types.is_dictionary(type_):
        return arrow.dictionary(type_.index_type, _without_views(type_.value_type), type_.ordered)
    views = {arrow.string_view(): arrow.large_string(), arrow.binary_view(): arrow.large_binary()}
    return next((plain for view, plain in views.items() if view == type_), type_)


class ArrowSource(Source):
    finds_nulls = finds_nans = True

    @property
    def kind(self) -> Kind:
        return Kind("arrow_arrays", self.values.type if _is_pyarrows(self.values) else None)

    def _read(self) -> Column:
        return read(self.reading.device, self.values)

    def take_itself(self, rows: Rows) -> Any:
        arrow = _pyarrow()
        column = self.values if _is_pyarrows(self.values) else arrow.chunked_array(self.values)
        type_, plain = column.type, _without_views(column.type)
        positions = arrow.array(rows.positions, mask=rows.positions < 0)
        try:
            # pyarrow spoils some nested columns in a cast to their own type.
            if plain == type_:
                return column.take(positions)
            return _exportable(column.cast(plain).take(positions).cast(type_))
        except (arrow.ArrowInvalid, arrow.ArrowNotImplementedError) as cause:
            raise WrongTypeError(
                f"pyarrow cannot fetch the rows of a column of {type_} ({cause}); cast it, or "
                "leave it out"
            ) from None
