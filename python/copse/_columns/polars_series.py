"""Polars' series. Importing this imports Polars."""

import re
from typing import Any

import numpy as np
import polars as pl

from .._core import Column
from .._errors import UsageError, WrongTypeError
from . import arrow_arrays, numpy_arrays
from .source import Kind, Rows, Source

_HAS_SHARED_CATEGORIES = tuple(map(int, re.findall(r"\d+", pl.__version__))) >= (1, 33, 1)


def _of_codes(codes: pl.Series, dtype: Any) -> pl.Series:
    # Polars 2 has no such cast.
    return codes.cat.to(dtype) if hasattr(codes.cat, "to") else codes.cast(dtype)


def _is_coded(dtype: Any) -> bool:
    return isinstance(dtype, pl.Categorical | pl.Enum)


def write(column: Column, kind: Kind) -> pl.Series:
    if column.categories is not None:
        codes = numpy_arrays.numbers(column, np.dtype(np.uint32))
        series = pl.Series(np.ma.getdata(codes)).set(pl.Series(np.ma.getmaskarray(codes)), None)
        physical = pl.Series(dtype=kind.dtype).to_physical().dtype
        return _of_codes(series.cast(physical), kind.dtype).alias(kind.name)
    return pl.Series(column).alias(kind.name)


class PolarsSource(Source):
    finds_nans = True

    @property
    def kind(self) -> Kind:
        return Kind("polars_series", self.values.dtype, self.values.name)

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
            count = codes.to_frame().lazy().max().collect().item()
            used = pl.int_range(0 if count is None else count + 1, dtype=codes.dtype, eager=True)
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
        # Only this engine checks the codes on all threads.
        coded = pl.Series(fetched).to_frame().lazy().select(pl.first().cat.to(self.values.dtype))
        return coded.collect(engine="streaming").to_series().alias(self.values.name)

    def take_itself(self, rows: Rows) -> Any:
        return self.values.gather(pl.Series(rows.positions).cast(pl.get_index_type(), strict=False))
