"""Reads pandas' series, indexes and arrays. Importing this imports pandas."""

from typing import Any

import numpy as np
import pandas as pd

from . import _from_numpy
from ._columns import Column, decoded, mask_of
from ._core import Context


def codes_of(categorical: Any) -> Column:
    codes = _from_numpy.numbers(categorical.codes)
    codes.nulls = mask_of(categorical.codes < 0)
    return codes


def read(device: Context, values: Any, nan_is_null: bool) -> Column:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return _from_numpy.read(device, values.to_numpy(), nan_is_null or dtype.kind == "O")
    array = getattr(values, "array", values)
    if isinstance(array, pd.Categorical):
        return decoded(device, read(device, array.categories, nan_is_null), codes_of(array))
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        from . import _from_arrow

        column = _from_arrow.read(device, array.__arrow_array__())
    elif isinstance(dtype, pd.DatetimeTZDtype):
        column = _from_numpy.numbers(np.asarray(array, dtype.base), str(dtype.tz))
    elif dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        column = _from_numpy.numbers(array.to_numpy(dtype.numpy_dtype, na_value=0))
        column.nulls = mask_of(array.isna())
    else:
        return _from_numpy.read(device, np.asarray(array), nan_is_null or dtype.kind == "O")
    return _from_numpy.with_missing(device, column, nan_is_null)
