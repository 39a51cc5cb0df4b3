"""What an `Array` computes with: columns, single values, and the names of types."""

import datetime
import re
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .._context import Context
from .._core import Column, Constant
from .._errors import SumError, UsageError, WrongTypeError
from . import items, numpy_arrays
from .arguments import Call, OnDevice, Values

Operand: TypeAlias = Column | Constant


def operand_of(
    context: Context, given: Values, shape: tuple[int, ...], indexes: list[Any] | None = None
) -> Operand:
    """A column of that shape, or one value. Python's own values adapt to the other operand.

    If it is a series of pandas', its index is added to `indexes`.
    """
    kind = type(given)
    if kind is int:
        if abs(given) >= 10**38:
            raise SumError("this integer has more than 38 digits; give it as a float")
        return Constant.of_integer(*divmod(given, 2**64))
    if kind is float:
        return Constant.of_float(given)
    if kind is bool:
        return Constant.of_bool(given)
    if isinstance(given, OnDevice) and given._context is context and given._shape == shape:
        return given._values()
    key = Call(context).kept_key(given, "the operand", any_shape=True)
    column = key.only_column("the operand")
    if not key.shape:
        is_pythons = isinstance(given, datetime.date | datetime.time | datetime.timedelta)
        return Constant.of_row(column, is_pythons)
    if not shape:
        raise UsageError(
            "the mask or the Array is one value, but its operand is a column; give two columns"
        )
    if key.shape != shape:
        lengths = " and ".join("x".join(map(str, one)) for one in (shape, key.shape))
        raise UsageError(f"the columns have the lengths {lengths}; give them one length")
    if indexes is not None:
        indexes += key.indexes
    return column


def type_name(dtype: DTypeLike) -> str:
    """The core's name for a dtype of NumPy's. Any other text is taken for such a name."""
    if isinstance(dtype, str) and re.match(r"decimal|time\[|bytes|.*,", dtype):
        name = re.sub(r",\s*", ", ", dtype)
        if numpy_arrays.is_zoned(name):
            items.zone_in(name)
        return name
    if dtype is bytes:
        return "bytes"
    with suppress(TypeError):
        own = np.dtype(dtype)
        name = numpy_arrays.usable(own)[1]
        # Columns of these are read in a type that holds them, which would round in another way.
        if own.kind in "SU" and own.itemsize == 0 or name == own.name:
            return name
    raise WrongTypeError(
        f"an Array cannot have the type {dtype}; give one of NumPy's numbers, a time with a unit "
        'from weeks down, str, or a name such as "decimal(15, 2)"'
    )
