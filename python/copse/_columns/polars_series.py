"""Polars' series. Importing this imports Polars."""

import re
from typing import Any, TypeVar

import numpy as np
import polars as pl

from .._core import Column
from .._errors import UsageError, WrongTypeError
from . import arrow_arrays, numpy_arrays
from .source import Kind, Rows, Source

_HAS_SHARED_CATEGORIES = tuple(map(int, re.findall(r"\d+", pl.__version__))) >= (1, 33, 1)

#: Only its lazy engine works on one column with all threads, and takes a millisecond to start them.
_LEAST_LAZY_ROWS = 2**21
_Codes = TypeVar("_Codes", pl.Series, pl.Expr)


def _of_codes(codes: _Codes, dtype: Any) -> _Codes:
    # Polars 2 has no such cast.
    return codes.cat.to(dtype) if hasattr(codes.cat, "to") else codes.cast(dtype)


def _is_coded(dtype: Any) -> bool:
    return isinstance(dtype, pl.Categorical | pl.Enum)


def _codes_of(column: Column) -> pl.Series:
    codes = numpy_arrays.numbers(column, np.dtype(np.uint32))
    return pl.Series(np.ma.getdata(codes)).set(pl.Series(np.ma.getmaskarray(codes)), None)


def write(column: Column, kind: Kind) -> pl.Series:
    if column.categories is not None:
        physical = pl.Series(dtype=kind.dtype).to_physical().dtype
        return _of_codes(_codes_of(column).cast(physical), kind.dtype).alias(kind.name)
    return pl.Series(column).alias(kind.name)


def write_any(column: Column, kind: Kind | None) -> pl.Series:
    """For a column from any library, or from none. Polars' categories are only strings."""
    if column.categories is None or column.type not in ("str", "text"):
        return pl.Series(column.decoded())
    column = column.with_distinct_categories()
    categories = pl.Series(column.categories).cast(pl.String)
    dtype = kind.dtype if kind and isinstance(kind.dtype, pl.Categorical) else pl.Categorical()
    # Polars may have given its strings other codes since they were read.
    own = categories.cast(pl.Enum(categories) if column.ordered else dtype)
    if np.array_equal(own.to_physical(), np.arange(len(own))):
        return write(column, Kind("polars_series", own.dtype))
    return own.gather(_codes_of(column))


class PolarsSource(Source):
    finds_nans = True

    @property
    def kind(self) -> Kind:
        return Kind("polars_series", self.values.dtype, self.values.name)

    @property
    def decoded_kind(self) -> Kind:
        return self.kind._replace(dtype=None)

    def _read(self) -> Column:
        series, device = self.values, self.reading.device
        dtype = series.dtype
        # Polars would export the addresses of its objects.
        if dtype == pl.Object or dtype.is_nested():
            raise WrongTypeError(f"a column of Polars' {dtype} is not supported")
        if not _is_coded(dtype):
            return arrow_arrays.read(device, series)
        if not _HAS_SHARED_CATEGORIES:
            raise UsageError(
                f"categories need Polars 1.33.1 or later, and this is {pl.__version__}"
            )
        # Its own export would number the strings anew, on one thread.
        codes = series.to_physical()
        if isinstance(dtype, pl.Enum):
            categories = dtype.categories
        else:
            is_long = len(codes) >= _LEAST_LAZY_ROWS
            last: Any = codes.to_frame().lazy().max().collect().item() if is_long else codes.max()
            used = pl.int_range(0 if last is None else last + 1, dtype=codes.dtype, eager=True)
            categories = _of_codes(used, dtype).cast(pl.String)
        return arrow_arrays.read(device, codes).as_codes(
            arrow_arrays.read(device, categories), isinstance(dtype, pl.Enum)
        )

    def carrier(self) -> Column | None:
        if _is_coded(self.values.dtype):
            return arrow_arrays.read(self.reading.device, self.values.to_physical())
        return self.column

    def unpack(self, fetched: Column) -> Any:
        if not _is_coded(self.values.dtype):
            return super().unpack(fetched)
        codes, dtype = pl.Series(fetched).alias(self.values.name), self.values.dtype
        if len(codes) < _LEAST_LAZY_ROWS:
            return _of_codes(codes, dtype)
        coded = codes.to_frame().lazy().select(_of_codes(pl.first(), dtype))
        return coded.collect(engine="streaming").to_series()

    def take_itself(self, rows: Rows) -> Any:
        return self.values.gather(pl.Series(rows.positions).cast(pl.get_index_type(), strict=False))
