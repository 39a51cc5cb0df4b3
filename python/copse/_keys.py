"""Takes arguments in, from whichever library they come."""

import datetime
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from . import _context, _dlpack, _from_numpy, _jax
from ._columns import Column
from ._context import Context
from ._errors import UsageError, WrongTypeError

#: A column, or a tuple of columns; where the call allows it, also one value.
Values: TypeAlias = Any

_SCALARS = (int, float, str, bytes, np.generic, datetime.date, datetime.timedelta, type(None))


class OnDevice(ABC):
    """What `Array` shows the rest of the package."""

    _context: Context
    _shape: tuple[int, ...]
    #: The CUDA card that its values came from.
    _card: int | None

    @abstractmethod
    def _values(self) -> Column:
        """For reading."""


@dataclass(slots=True)
class Key:
    context: Context
    columns: list[Column]
    shape: tuple[int, ...]
    #: Whether answers stay on the device.
    on_device: bool
    is_tuple: bool
    #: The CUDA card that it came from, and that answers go back to.
    card: int | None = None
    #: Whether it is an array of JAX's.
    from_jax: bool = False

    def __len__(self) -> int:
        return len(self.columns[0])

    def pieces(self) -> Iterator[tuple[int, list[Column]]]:
        """Each with its first row. They bound the memory, and the wait for Ctrl-C."""
        size = 2**21 if self.context.device.kind == "cpu" else 2**24
        for first in range(0, max(len(self), 1), size):
            yield first, [column.slice(first, size) for column in self.columns]


def is_pandas(values: Values) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        values, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    )


def _is_scalar(value: Values) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, _SCALARS) or (pandas is not None and value is pandas.NA)


def _card_of(values: Values) -> int | None:
    if isinstance(values, OnDevice):
        return values._card
    if isinstance(values, np.ndarray) or not _dlpack.is_tensor(values):
        return None
    return _dlpack.card_of(values)


def context_for(context: Context | None, *arguments: Values) -> Context:
    """The one given, or that of the first `Array`, or of the first CUDA tensor, or the default."""
    card = None
    if context is None:
        for argument in arguments:
            for values in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(values, OnDevice):
                    return values._context
                card = _card_of(values) if card is None else card
    return _context.chosen(context, None if card is None else _dlpack.device_number_of(card))


def _read_column(
    context: Context, values: Values, nan_is_null: bool | None
) -> tuple[Column, tuple[int, ...]]:
    device = context._handle
    if isinstance(values, np.ndarray):
        return _from_numpy.read(device, values, bool(nan_is_null)), values.shape
    if isinstance(values, OnDevice):
        if values._context is not context:
            raise UsageError("this Array belongs to another Context; copy it with numpy.asarray")
        return _from_numpy.with_missing(device, values._values(), bool(nan_is_null)), values._shape
    if is_pandas(values):
        from . import _from_pandas

        column = _from_pandas.read(device, values, nan_is_null is not False)
    elif hasattr(type(values), "columns"):
        raise WrongTypeError(
            f"a {type(values).__name__} is no column; give one of a table's, or a tuple of them"
        )
    elif hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        from . import _from_arrow

        column = _from_arrow.read(device, values)
        if nan_is_null:
            column = _from_numpy.with_missing(device, column, True)
    elif (
        isinstance(values, range)
        and max(map(abs, [values.start, values.stop, values.step])) < 2**62
    ):
        column = _from_numpy.numbers(np.arange(values.start, values.stop, values.step))
    elif isinstance(values, list | tuple | range) or _is_scalar(values):
        return _read_objects(context, values, nan_is_null)
    elif _dlpack.is_tensor(values):
        card = _dlpack.card_of(values)
        if card is None:
            return _read_column(context, _dlpack.on_host(values), nan_is_null)
        column, shape = _dlpack.read(device, values, card)
        return _from_numpy.with_missing(device, column, bool(nan_is_null)), shape
    elif hasattr(values, "__array__"):
        return _read_column(context, np.asarray(values), nan_is_null)
    else:
        raise WrongTypeError(
            f"a {type(values).__name__} is no column; give an array, a list or a series"
        )
    return column, (len(column),)


def _read_objects(
    context: Context, values: Values, nan_is_null: bool | None
) -> tuple[Column, tuple[int, ...]]:
    if isinstance(values, np.generic):
        return _read_column(context, np.asarray(values), nan_is_null)
    if isinstance(values, list) and values and isinstance(values[0], list):
        try:
            array = np.array(values, object)
        except ValueError:
            raise UsageError("the items of this list differ in shape; give them one") from None
    else:
        items = [values] if _is_scalar(values) else values
        array = np.fromiter(items, object, len(items)).reshape(() if _is_scalar(values) else -1)
    column, shape = _read_column(context, array, nan_is_null)
    return replace(column, source=None), shape


def read(
    context: Context,
    values: Values,
    name: str,
    *,
    any_shape: bool = False,
    width: int = 1,
    nan_is_null: bool | None = None,
) -> Key:
    """A tuple of values is one key if a `width` of several is expected, or else a column.

    By default, NaN is a null only in pandas' columns.
    """
    is_tuple = isinstance(values, tuple) and (width > 1 or not all(map(_is_scalar, values)))
    parts = values if is_tuple and values else (values,)
    columns, shapes = zip(*[_read_column(context, part, nan_is_null) for part in parts])
    if shapes.count(shapes[0]) != len(shapes):
        lengths = " and ".join(str(shape[0] if len(shape) == 1 else shape) for shape in shapes)
        raise UsageError(f"the columns of {name} have the lengths {lengths}; give them one length")
    if len(shapes[0]) != 1 and not any_shape:
        raise UsageError(f"{name} has {len(shapes[0])} dimensions, but a column has one")
    if len(columns) > 16:
        raise UsageError(f"{name} has {len(columns)} columns, but a key has at most 16")
    card = _card_of(parts[0])
    on_device = card is not None or isinstance(parts[0], OnDevice)
    return Key(
        context, list(columns), shapes[0], on_device, is_tuple, card, _jax.is_array(parts[0])
    )


def only_column(key: Key, name: str) -> Column:
    if len(key.columns) != 1:
        raise UsageError(f"{name} has {len(key.columns)} columns, but must be one")
    return key.columns[0]


def read_one(
    context: Context, values: Values, name: str, nan_is_null: bool | None = None
) -> Column:
    return only_column(read(context, values, name, nan_is_null=nan_is_null), name)


def check_width(key: Key, name: str, width: int, other: str) -> None:
    if len(key.columns) != width:
        raise UsageError(f"{name} has {len(key.columns)} columns, but {other} has {width}")
