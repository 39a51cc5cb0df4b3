"""pandas' series, indexes and arrays. Importing this imports pandas."""

import importlib.util
from typing import Any

import numpy as np
import pandas as pd

from .._core import Column
from .._errors import WrongTypeError
from . import arrow_arrays, numpy_arrays, objects
from .source import Kind, Reading, Rows, Source, taken

_MASKED = pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray


def _nullable(values: Any, mask: Any) -> Any:
    kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
    return kinds.get(values.dtype.kind, pd.arrays.IntegerArray)(values, mask)


def write(column: Column, kind: Kind) -> Any:
    """As `Series.unique` gives them, and with a mask where NumPy would round them."""
    dtype, type_ = kind.dtype, column.type
    if isinstance(dtype, pd.CategoricalDtype):
        if column.categories is None:
            return write(column, kind._replace(dtype=dtype.categories.dtype))
        codes = numpy_arrays.filled(column, np.dtype(np.int32), -1)
        return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    if isinstance(dtype, pd.ArrowDtype) or str(getattr(dtype, "storage", "")).startswith("pyarrow"):
        arrow_kind = kind._replace(dtype=getattr(dtype, "pyarrow_dtype", None))
        array = arrow_arrays.write(column, arrow_kind)
        is_general = isinstance(dtype, pd.ArrowDtype)
        return pd.arrays.ArrowExtensionArray(array) if is_general else dtype.__from_arrow__(array)
    if type_.startswith("tagged[period"):
        ordinals = numpy_arrays.numbers(column, np.dtype("m8[s]")).view(np.int64)
        return pd.arrays.PeriodArray(ordinals, dtype=pd.api.types.pandas_dtype(type_[7:-1]))
    if numpy_arrays.dtype_of(type_) == np.object_ or dtype == np.object_:
        values = objects.write(column, kind)
        if dtype == np.object_:
            # NumPy would make integers of nanoseconds.
            return np.asarray((pd.Index(values) if "ns]" in type_ else values).astype(object))
        return pd.array(values, dtype) if isinstance(dtype, pd.StringDtype) else values
    plain = numpy_arrays.dtype_of(type_)
    if plain.kind in "biu" or (plain.kind == "f" and hasattr(dtype, "numpy_dtype")):
        values, nulls = column.elements()[0].view(plain), column.nulls()
        if nulls is None and not hasattr(dtype, "numpy_dtype"):
            return values
        return _nullable(values, np.zeros(len(values), bool) if nulls is None else nulls)
    values = numpy_arrays.numbers(column)
    if numpy_arrays.is_zoned(type_):
        zone = getattr(dtype, "tz", type_[:-1].partition(", ")[2])
        zoned = pd.DatetimeTZDtype(np.datetime_data(values.dtype)[0], zone)
        return pd.DatetimeIndex(values.view(np.int64), dtype=zoned, copy=False).array
    return pd.array(values, values.dtype, copy=False) if plain.kind in "Mm" else values


def _usual_kind(type_: str) -> Kind:
    """Arrow's dtypes hold what pandas' own do not. Without pyarrow, objects do."""
    if type_ in ("str", "text"):
        return Kind("pandas_arrays", pd.Series([""]).dtype)
    dtype = numpy_arrays.dtype_of(type_)
    is_time = dtype.kind in "Mm" and np.datetime_data(dtype)[0] in ("s", "ms", "us", "ns")
    if dtype.kind in "biuf" or is_time or type_.startswith("tagged[period"):
        return Kind("pandas_arrays")
    if importlib.util.find_spec("pyarrow") is None:
        return Kind("pandas_arrays", np.dtype(object))
    return Kind("pandas_arrays", pd.api.types.pandas_dtype("null[pyarrow]"), widens=True)


def write_any(column: Column, kind: Kind | None) -> Any:
    """For a column from any library, or from none."""
    kind = kind if kind and kind.module == "pandas_arrays" else None
    # pandas has no category for a NaN.
    column = column if column.categories is None else column.nans_as_nulls()
    if column.categories is None or (kind and not kind.is_categorical):
        return write(column, kind or _usual_kind(column.type))
    column = column.with_distinct_categories()
    assert column.categories is not None
    own = kind._replace(dtype=kind.dtype.categories.dtype) if kind else _usual_kind(column.type)
    values = write(column.categories, own)
    categories = pd.Index(values, values.dtype, tupleize_cols=False)
    return write(column, own._replace(dtype=pd.CategoricalDtype(categories, column.ordered)))


class PandasSource(Source):
    finds_nulls = finds_nans = True

    def __init__(self, reading: Reading, values: Any) -> None:
        self.index = values.index if isinstance(values, pd.Series) else None
        if type(values) is pd.arrays.NumpyExtensionArray:
            values = pd.Series(values, dtype=values.dtype.numpy_dtype, copy=False)
        super().__init__(reading, values)
        is_plain = isinstance(values.dtype, np.dtype)
        self.array = values.to_numpy() if is_plain else getattr(values, "array", values)
        self.keeps_nans = isinstance(self.array, _MASKED | pd.arrays.ArrowExtensionArray)
        self.nan_is_null = not self.keeps_nans

    @property
    def kind(self) -> Kind:
        dtype = self.values.dtype
        kind = Kind("pandas_arrays", dtype)
        return objects.kind_of(self.array, self.column.type, kind) if dtype == np.object_ else kind

    @property
    def decoded_kind(self) -> Kind:
        if not self.kind.is_categorical:
            return self.kind
        return PandasSource(self.reading, self.array.categories).kind

    def coded(self, ordered: bool) -> Column:
        """Categories of a type that Copse lacks are told apart by their own equality."""
        array = pd.Categorical(self.array) if self.values.dtype != "category" else self.array
        try:
            if isinstance(array.categories, pd.IntervalIndex):
                raise WrongTypeError
            categories = PandasSource(self.reading, array.categories).column
        except WrongTypeError:
            categories = objects.numbered(self.reading, array.categories.to_numpy(object))
        return numpy_arrays.read(self.reading.device, array.codes).as_codes(categories, ordered)

    def _read(self) -> Column:
        array, dtype, device = self.array, self.values.dtype, self.reading.device
        if isinstance(array, pd.Categorical | pd.arrays.IntervalArray):
            return self.coded(getattr(array, "ordered", True))
        if isinstance(array, pd.arrays.ArrowExtensionArray):
            return arrow_arrays.read(device, array.__arrow_array__())
        if isinstance(array, _MASKED):
            # Its public ways to these two make copies.
            return numpy_arrays.read(device, array._data, array._mask)
        if isinstance(dtype, pd.DatetimeTZDtype):
            type_ = numpy_arrays.zoned(dtype.base, dtype.tz)
            return numpy_arrays.read(device, np.asarray(array, dtype.base), type_=type_)
        if isinstance(dtype, pd.PeriodDtype):
            return numpy_arrays.read(device, array.asi8.view("m8[s]"), type_=f"tagged[{dtype}]")
        array = np.asarray(array)
        if array.dtype == np.object_:
            return objects.read(self.reading, array, nan_is_null=True)
        return numpy_arrays.read(device, array)

    def carrier(self) -> Column | None:
        array, dtype = self.array, self.values.dtype
        if isinstance(array, pd.Categorical):
            return numpy_arrays.read(self.reading.device, array.codes)
        if isinstance(array, np.ndarray):
            is_own = dtype.kind != "O" and dtype == numpy_arrays.dtype_of(self.column.type)
            return self.column.nans_as_nulls() if is_own else None
        is_own = self.keeps_nans or isinstance(dtype, pd.DatetimeTZDtype | pd.PeriodDtype)
        return self.column if is_own else None

    def unpack(self, fetched: Column) -> Any:
        if not isinstance(self.array, pd.Categorical):
            return super().unpack(fetched)
        codes = fetched.elements()[0].view(fetched.type)
        if (nulls := fetched.nulls()) is not None:
            codes |= -nulls.view(np.int8)
        return pd.Categorical.from_codes(codes, dtype=self.array.dtype, validate=False)

    def take_itself(self, rows: Rows) -> Any:
        if isinstance(self.array, pd.arrays.ArrowExtensionArray):
            source = arrow_arrays.ArrowSource(self.reading, self.array.__arrow_array__())
            return pd.arrays.ArrowExtensionArray(source.take_itself(rows))
        array, dtype = self.array, self.values.dtype
        # pandas would round these for a gap, and takes no other byte order than the machine's.
        is_swapped = isinstance(dtype, np.dtype) and not dtype.isnative
        if is_swapped or (dtype.kind in "biu" and rows.has_gaps):
            array = np.asarray(array)
            plain = pd.Series(array.astype(array.dtype.newbyteorder("=")))
            return taken([PandasSource(self.reading, plain)], rows)[0]
        if isinstance(array, np.ndarray):
            return pd.api.extensions.take(array, rows.positions, allow_fill=rows.has_gaps)
        return array.take(rows.positions, allow_fill=rows.has_gaps)
